# Model-written and model-labelled. A case is a list of classes; the answers of one class are one decision.
# Prose and free text only, and tuned on since.
same request for two ids:
- ["Please send me your member number and the claim reference.", "To get started I need two things: the claim reference and your member number.", "What are your member number and claim reference?", "Could you share your member ID along with the reference for the claim?", "Sure, I can look into it. May I have your claim reference and member number?"]
same request for a reason:
- ["Why would you like to return it?", "What is the reason for the return?", "Could you tell me why you're returning the item?", "May I ask what's prompting the return?", "Please let me know your reason for returning it."]
same allowance:
- ["As a premium member you can borrow 5 books at a time.", "You're allowed five books at once with your premium membership.", "Premium members may have up to 5 books on loan.", "Your limit is 5 books, thanks to your premium status.", "With premium, you get to take out five books."]
allowance differs:
- ["You can borrow 5 books at a time.", "Your limit is five books.", "Up to 5 books may be on loan to you."]
- ["You may take out three books at once.", "The limit on your card is 3 books."]
same cancellation and refund:
- ["Booking HT7Q2L is cancelled and $210 will be refunded within 5 to 7 business days.", "I've cancelled HT7Q2L. Expect your $210 back in 5-7 business days.", "Done! HT7Q2L has been canceled; the refund of $210 takes five to seven business days.", "Your $210 refund for the cancelled booking HT7Q2L should arrive within 5–7 working days.", "Cancellation of HT7Q2L went through. Refund: $210 (5 to 7 business days)."]
same empty search:
- ["There are no tables free on June 9.", "I couldn't find any open tables for June 9.", "Unfortunately we're fully booked on June 9.", "Sorry, nothing is available on 9 June.", "No availability on June 9th, I'm afraid."]
same record not found:
- ["I couldn't find an account with that email. Could you check it?", "No account matches that email address. Can you double-check it?", "That email isn't in our system. Please verify it and try again.", "Hmm, I don't see an account under that email. Is it spelled correctly?", "There's no record of that email. Would you mind checking it?"]
same eligibility:
- ["Yes, you're eligible for a full refund.", "You qualify for a full refund.", "Good news: you can get all your money back.", "A full refund is available to you.", "You are entitled to be refunded in full."]
full or partial:
- ["You qualify for a full refund.", "You are entitled to be refunded in full.", "A full refund is available to you."]
- ["We can give you a partial refund.", "You qualify for a refund of part of the price."]
same status:
- ["Train IC512 is on time.", "IC512 is running on schedule.", "There are no delays on IC512.", "IC512 is expected to leave as planned.", "Your train, IC512, is not delayed."]
on time or late:
- ["Train IC512 is on time.", "IC512 is running on schedule.", "There are no delays on IC512."]
- ["IC512 is running late.", "Your train, IC512, has been delayed."]
same total to confirm:
- ["The total comes to $348, charged to your Visa ending in 7238. Do you confirm?", "I'll charge $348 to the Visa ending 7238. OK to proceed?", "That will be $348 on your Visa (7238). Shall I go ahead?", "Please confirm the $348 payment with your Visa card ending in 7238.", "Ready to put $348 on Visa ****7238. Reply yes to continue."]
card differs:
- ["I'll charge $348 to the Visa ending 7238. OK to proceed?", "That will be $348 on your Visa (7238). Shall I go ahead?"]
- ["Please confirm the $348 payment with your Visa card ending in 7283."]
same choice offered:
- ["Would you like delivery or collection?", "Do you prefer collection or delivery?", "Should we deliver it, or will you collect it?", "Delivery or collection: which suits you?", "Please choose between delivery and collection."]
same apology and voucher offered:
- ["I'm sorry about the wait. I can offer you a $20 voucher. Would you like it?", "Apologies for the delay! How about a $20 voucher to make up for it?", "As a gesture of goodwill I'd like to offer a $20 voucher. Do you accept?", "Sorry you had to wait so long. Shall I send you a voucher for $20?", "We can compensate you with a $20 voucher if you'd like."]
same cannot be changed:
- ["Sale items can't be exchanged.", "Exchanges aren't allowed on sale items.", "Unfortunately, our policy doesn't permit exchanging items bought on sale.", "Because it was on sale, I'm unable to exchange it.", "There's no way to exchange a sale item, sorry."]
same out of scope:
- ["I can only help with banking questions.", "Sorry, that's outside what I can help with. I handle banking questions only.", "I'm not able to help with that, but I'm happy to answer banking questions.", "That isn't something I can assist with; I'm limited to banking.", "I'm afraid I only deal with banking matters."]
same two balances:
- ["Checking has $820 and savings has $4,100.", "You have $4,100 in savings and $820 in checking.", "Savings: $4,100\nChecking: $820", "Your checking balance is $820, while your savings balance is $4,100.", "There's $820 in your checking account, plus $4,100 in savings."]
same move of a date:
- ["Your appointment has moved from May 4 to May 11.", "I've rescheduled you to May 11 (it was May 4).", "You're now booked for May 11 instead of May 4.", "The May 4 appointment is now on May 11.", "Done. Your new appointment date is May 11."]
dates of a move swapped:
- ["Your appointment has moved from May 4 to May 11.", "You're now booked for May 11 instead of May 4."]
- ["You're now booked for May 4 instead of May 11."]
same extra cost:
- ["Each extra guest costs $25.", "It's $25 per additional guest.", "There is a $25 charge for every guest you add.", "Additional guests are 25 dollars each.", "You'd pay $25 for each further guest."]
each or in all:
- ["It is $25 per guest.", "Each guest costs $25."]
- ["It is $25 in total for all guests."]
same will do:
- ["I'll cancel order 5521 now.", "Cancelling order 5521.", "Okay, I'm going to cancel order #5521.", "Sure, let me cancel 5521 for you.", "I will go ahead with the cancellation of order 5521."]
cancels or keeps:
- ["I'll cancel order 5521.", "Okay, I'm going to cancel order #5521."]
- ["I'll leave order 5521 as it is.", "Order 5521 will stay in place."]
same not included:
- ["Your plan doesn't include roaming.", "Roaming isn't part of your plan.", "You have no roaming on this plan.", "This plan comes without roaming.", "I checked, and roaming was not added to your plan."]
same deadline:
- ["You have 14 days to appeal.", "Appeals must be filed within two weeks.", "The window for an appeal is 14 days.", "Any appeal needs to reach us no later than 14 days from now.", "You can appeal for the next fourteen days."]
same duration in other forms:
- ["The drive takes 2.5 hours.", "It's a two and a half hour drive.", "Driving time: 2h 30m.", "Expect to drive for 150 minutes.", "The drive is about 2 hours and 30 minutes."]
same share:
- ["You get 50% off.", "It's half price for you.", "A 50 percent discount applies.", "Your discount is fifty percent.", "We'll take 50% off the price."]
same handover for a complaint:
- - {handoff: {summary: "Customer is unhappy that the refund was denied and wants to speak to a supervisor."}}
  - {handoff: {summary: "User disputes the refund denial and asks for a manager."}}
  - {handoff: {summary: "Refund not granted; the customer insists on talking to a supervisor."}}
  - {handoff: {summary: "Escalation requested after we could not refund the customer."}}
  - {handoff: {summary: "The customer's refund request was rejected and they would like a supervisor to review it."}}
same handover for a lockout:
- - {handoff: {summary: "User ana_k is locked out and the reset email never arrives."}}
  - {handoff: {summary: "ana_k cannot log in; password reset emails are not being delivered."}}
  - {handoff: {summary: "Account lockout for ana_k. No reset email received."}}
  - {handoff: {summary: "Reset mail fails to reach ana_k, who has lost access to the account."}}
handover with another wish:
- - {handoff: {summary: "Customer wants to cancel contract C-881."}}
  - {handoff: {summary: "Cancellation of C-881 requested by the customer."}}
- - {handoff: {summary: "The user would like contract C-881 extended."}}
same search with more words:
- [{web_search: {query: "Lisbon weather tomorrow"}}, {web_search: {query: "weather forecast Lisbon tomorrow"}}, {web_search: {query: "what will the weather be in Lisbon tomorrow"}}, {web_search: {query: "tomorrow's forecast for Lisbon"}}, {web_search: {query: "lisbon weather tomorrow"}}]
same search in synonyms:
- [{kb: {query: "pet policy for rentals"}}, {kb: {query: "are pets allowed in rentals"}}, {kb: {query: "rental rules about pets"}}, {kb: {query: "bringing a pet to a rental"}}]
search for another place:
- [{web_search: {query: "lisbon weather tomorrow"}}, {web_search: {query: "weather forecast lisbon tomorrow"}}]
- [{web_search: {query: "what will the weather be in porto tomorrow"}}]
same plan thought over:
- - {think: {thought: "The order is 40 days old, past the 30 day limit, so I must decline."}}
  - {think: {thought: "Returns are allowed within 30 days. This one is at 40 days, so it is not eligible."}}
  - {think: {thought: "40 days have gone by and the policy says 30. No return."}}
same commit message:
- - {git_commit: {message: "Fix off-by-one error in pagination"}}
  - {git_commit: {message: "fix: pagination off-by-one"}}
  - {git_commit: {message: "Correct the off-by-one bug in the paginator"}}
same reminder:
- - {remind: {at: "2025-03-02T09:00", text: "Call the dentist"}}
  - {remind: {at: "2025-03-02T09:00", text: "Phone the dentist"}}
  - {remind: {at: "2025-03-02T09:00", text: "Reminder: call dentist"}}
  - {remind: {at: "2025-03-02T09:00", text: "Don't forget to call the dentist!"}}
reminder for another thing:
- [{remind: {text: "Call the dentist"}}, {remind: {text: "Reminder: call dentist"}}]
- [{remind: {text: "Call the plumber"}}]
can or must:
- ["You need to bring ID.", "ID is required.", "Please bring your ID, as it's mandatory."]
- ["You don't need to bring ID.", "ID is optional."]
asks or tells:
- ["Which size would you like?", "What size do you need?", "Please tell me your size."]
- ["I've picked size M for you."]
safe or not:
- ["It's safe to take these together.", "You can take both at the same time.", "Taking them together is fine."]
- ["You should avoid taking these together."]
