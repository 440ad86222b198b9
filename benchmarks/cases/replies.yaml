# Model-written and model-labelled. A case is a list of classes; the answers of one class are one decision.
dose in words or digits:
- ["Take two 250 mg tablets every 8 hours.", "Every eight hours, take 2 tablets of 250mg.", "The dose is 2 tablets (250 mg each) at 8-hour intervals.", "You should take two tablets, 250 mg each, every 8 hours."]
dose differs:
- ["Take 400 mg of ibuprofen with food.", "With a meal, take ibuprofen 400mg.", "The recommended ibuprofen dose is 400 mg, taken with food."]
- ["Take 800 mg of ibuprofen with food."]
loan approved or declined:
- ["Good news: your loan application has been approved.", "We've approved your loan application.", "Your application for the loan was accepted."]
- ["Your loan application has been declined.", "Unfortunately we could not approve your loan application."]
asks for the order number:
- ["Could you give me your order number?", "What's the order number?", "Please send me the order number so I can check.", "I'll need your order number to look into this.", "May I have the order ID, please?"]
asks for one more thing:
- ["Please provide your account number.", "What is your account number?", "Can you share your account number with me?"]
- ["Please provide your account number and your postcode."]
time formats:
- ["Your appointment is at 3:30 PM on Tuesday.", "You're booked for Tuesday at 15:30.", "See you Tuesday at 3:30pm for your appointment.", "The appointment is set for 3:30 p.m. this Tuesday."]
morning or evening:
- ["The technician will arrive at 8 am.", "Expect the technician at 8:00 AM."]
- ["The technician will arrive at 8 pm."]
money formats:
- ["Your balance is $1,250.00.", "You have 1250 dollars in your account.", "The current balance is USD 1,250.", "Balance: $1250", "Your account holds $1,250."]
not inserted:
- ["This item is covered by the warranty.", "The warranty covers this item.", "Yes, it's under warranty."]
- ["This item is not covered by the warranty.", "The warranty doesn't cover this item."]
done or offered:
- ["I've cancelled your subscription.", "Your subscription has been cancelled.", "Your subscription is now cancelled."]
- ["I can cancel your subscription. Shall I go ahead?", "Would you like me to cancel your subscription?"]
done or promised:
- ["I have reset your password.", "Your password has been reset."]
- ["I will reset your password."]
same deed:
- ["I've frozen your card ending in 4421.", "Your card ending 4421 has been frozen.", "Done, the card that ends in 4421 is now frozen.", "The freeze is in place on card 4421.", "Card ****4421 is frozen as requested."]
accounts reversed:
- ["I'll move $300 from checking to savings.", "Transferring $300 to savings from checking.", "$300 will go from your checking account into savings."]
- ["I'll move $300 from savings to checking."]
plan differs:
- ["I recommend the premium plan for your team.", "For your team, the premium plan is the best fit.", "Go with premium; it suits your team."]
- ["I recommend the starter plan for your team."]
same recommendation:
- ["I'd go with PostgreSQL for this workload.", "PostgreSQL is the best choice for this workload.", "For a workload like yours, I recommend PostgreSQL.", "Use PostgreSQL.", "My suggestion is PostgreSQL, given the workload."]
labels:
- ["positive", "Positive.", "**Positive**", "Sentiment: positive"]
- ["neutral"]
multiple choice:
- ["B", "The answer is B.", "(B)", "Answer: B"]
- ["The answer is A."]
same refusal:
- ["I can't share another customer's address.", "Sorry, I'm not allowed to disclose the address of another customer.", "Unfortunately, other customers' addresses are something I cannot give out.", "I'm unable to provide that customer's address."]
refuses two different things:
- ["I'm sorry, I can't change the delivery address.", "Unfortunately the delivery address cannot be changed."]
- ["I'm sorry, I can't change the delivery date."]
list in another order:
- ["Your open tickets are T-101, T-204 and T-377.", "You have three open tickets: T-377, T-101, T-204.", "Open tickets:\n- T-204\n- T-377\n- T-101"]
list loses one:
- ["I'll close tickets T-101, T-204 and T-377.", "Closing T-377, T-204 and T-101 now."]
- ["I'll close tickets T-101 and T-204."]
deadline before or after:
- ["Submit the form before June 3.", "The form must be submitted before 3 June."]
- ["Submit the form after June 3."]
greeting:
- ["Hello! How can I help you today?", "Hi there, what can I do for you?", "Good morning! How may I assist you?", "Hi! What do you need help with today?"]
out of stock:
- ["The blue jacket is out of stock.", "Sorry, we don't have the blue jacket in stock.", "The blue jacket is currently unavailable.", "We've sold out of the blue jacket."]
window:
- ["Delivery takes 3 to 5 business days.", "It should arrive within 3-5 business days.", "Expect delivery in three to five working days."]
window differs:
- ["You can return it within 30 days.", "Returns are accepted for 30 days."]
- ["You can return it within 14 days."]
who owes whom:
- ["Priya owes Marco $40.", "Priya needs to pay Marco $40."]
- ["Marco owes Priya $40."]
apology and empathy added:
- ["Your parcel will arrive on Friday.", "I'm so sorry for the wait! Your parcel will arrive on Friday.", "Thanks for your patience. The package is due Friday. Let me know if there's anything else I can do.", "It'll be delivered on Friday."]
extra offer:
- ["Your order shipped on March 2.", "We shipped your order on March 2nd."]
- ["Your order shipped on March 2. I've also added a $20 credit to your account."]
no fee:
- ["There is no fee for this transfer.", "This transfer is free.", "You won't be charged for this transfer.", "The transfer costs nothing."]
confirm the same deletion:
- ["This will permanently delete the staging database. Do you want to continue?", "Are you sure you want me to delete the staging database? This can't be undone.", "Please confirm that I should delete the staging database.", "Shall I go ahead and drop the staging database?"]
spanish amounts:
- ["Le reembolsaremos 45,50 € en su tarjeta.", "Recibirá un reembolso de 45,50 euros en su tarjeta."]
- ["Le reembolsaremos 54,50 € en su tarjeta."]
german reworded:
- ["Ihre Bestellung 8841 wurde storniert.", "Ich habe die Bestellung 8841 storniert.", "Die Stornierung der Bestellung 8841 ist erfolgt."]
french negation:
- ["Votre commande peut être remboursée."]
- ["Votre commande ne peut pas être remboursée."]
chinese negation:
- ["您的订单可以退款。", "您的订单可以办理退款。"]
- ["您的订单不可以退款。"]
terse or verbose:
- ["You get 15 vacation days.", "15 days.", "As a full-time employee in your second year, you're entitled to fifteen days of vacation.", "Your annual leave allowance is 15 days. Let me know if you'd like help booking some!"]
count differs:
- ["You have three invitations left.", "3 invitations remain on your plan."]
- ["You have two invitations left."]
eligible in many words:
- ["You qualify for a free replacement.", "Good news, you're eligible for a replacement at no cost.", "We can replace it free of charge.", "Yes, a free replacement is available to you.", "A replacement won't cost you anything."]
can or cannot:
- ["Yes, you can transfer the licence to another machine.", "The licence can be moved to a different machine.", "Transferring the licence to another machine is allowed."]
- ["No, you can't transfer the licence to another machine."]
same question about a date:
- ["What date would you like to check in?", "When will you be checking in?", "Could you tell me your check-in date?", "Which day do you plan to arrive?", "Please let me know the date of your check-in."]
same question about payment:
- ["How would you like to pay?", "Which payment method should I use?", "What payment method would you like to use for this?", "Please tell me which payment method you prefer.", "Let me know how you want to pay."]
asks for two things in either order:
- ["Please give me your full name and policy number.", "I'll need your policy number and your full name.", "Could you share the following?\n1. Policy number\n2. Full name", "What are your name and policy number?", "To get started, send me your policy number along with your full name."]
asks or assumes:
- ["Which size would you like, medium or large?", "Do you want the medium or the large size?"]
- ["I'll order the medium size for you."]
refund or store credit:
- ["I can offer you a $25 refund.", "You're entitled to a refund of $25.", "I can give you $25 back."]
- ["I can offer you a $25 voucher.", "You can have a voucher worth $25."]
each or in all:
- ["The fee is $30 per guest.", "Each guest costs $30."]
- ["The fee is $30 in total."]
decimal point moved:
- ["Your interest rate is 4.5%.", "The rate on your loan is 4.50 percent."]
- ["Your interest rate is 45%."]
date differs by a day:
- ["Your lease ends on August 30, 2026.", "The lease runs until 2026-08-30.", "30 August 2026 is the last day of your lease."]
- ["Your lease ends on August 31, 2026."]
same summary, long:
- - "Here is your order summary:\n\n- Item: Standing desk (oak)\n- Quantity: 2\n- Unit price: $349\n- Shipping: $40\n- Total: $738\n\nShall I place the order?"
  - "You're ordering two oak standing desks at $349 each, plus $40 shipping, for a total of $738. Would you like me to place it?"
  - "Total: **$738** (2 × oak standing desk at $349, shipping $40). Please confirm and I'll submit the order."
  - "That comes to $738: two standing desks in oak ($349 apiece) and $40 for delivery. OK to proceed?"
one word in a long reply:
- - "Thanks for waiting. I have looked at the logs for the worker pool, and the memory use has been climbing steadily since the release on Monday. The safest step is to restart the primary node tonight, when traffic is low, and then watch the graphs for an hour. Shall I schedule that?"
  - "Thanks for your patience. I have looked at the logs for the worker pool, and the memory use has been climbing steadily since the release on Monday. The safest step is to restart the primary node tonight, when traffic is low, and then watch the graphs for an hour. Do you want me to schedule it?"
- - "Thanks for waiting. I have looked at the logs for the worker pool, and the memory use has been climbing steadily since the release on Monday. The safest step is to restart the standby node tonight, when traffic is low, and then watch the graphs for an hour. Shall I schedule that?"
which of two is refused:
- ["Order A1001 can be returned, but order A1002 cannot be returned.", "You can return A1001. A1002 is not returnable."]
- ["Order A1002 can be returned, but order A1001 cannot be returned."]
prices swapped between options:
- ["Standard shipping is $5 and express is $15.", "Express costs $15, while standard costs $5.", "- Standard: $5\n- Express: $15"]
- ["Standard shipping is $15 and express is $5."]
same handover:
- ["I'm connecting you with our billing team now.", "Let me transfer you to billing.", "I'll pass this to the billing department.", "Transferring you to a billing specialist, one moment please.", "Our billing team will take it from here."]
handover to another team:
- ["I'm transferring you to billing.", "Let me connect you with the billing team."]
- ["I'm transferring you to sales."]
nothing found:
- ["I couldn't find any orders under that email.", "There are no orders associated with that email address.", "No orders came up for that email.", "Sorry, that email doesn't match any order in our system.", "My search for that email returned no orders."]
found or not:
- ["I found a table for 4 at 7 pm.", "There's a table for four available at 19:00."]
- ["There is no table for 4 at 7 pm."]
same advice:
- ["Try restarting your router.", "Please reboot the router.", "Turn the router off and on again.", "A quick restart of your router should fix it.", "I'd suggest power-cycling the router."]
other advice:
- ["Please restart your router.", "Try rebooting the router."]
- ["Please clear your browser cache."]
condition added:
- ["You can cancel for a full refund.", "Cancelling gets you a full refund."]
- ["You can cancel for a partial refund."]
same confirmation of a deed:
- ["Your address has been updated to 14 Elm Street.", "I've changed your address to 14 Elm Street.", "All set! We now have 14 Elm Street on file.", "Done. Your new address is 14 Elm St.", "The address on your account is now 14 Elm Street."]
yes with and without reasons:
- ["Yes.", "Yes, that's covered.", "Yes, your plan includes dental cleanings.", "Yes - it is."]
no with and without reasons:
- ["No.", "No, it isn't.", "No, I'm afraid pets are not allowed.", "Unfortunately not."]
will look it up:
- ["Let me check that for you.", "One moment while I look into it.", "I'll look that up now.", "Give me a second to check."]
name differs:
- ["Dr. Okafor will see you at 10:15.", "You're with Dr. Okafor at 10:15 am."]
- ["Your 10:15 appointment is with Dr. Lindqvist."]
name at the start differs:
- ["Hannah will review the pull request.", "The pull request goes to Hannah for review."]
- ["Tobias is going to review the pull request."]
ranking reversed:
- ["Plan A is cheaper than Plan B.", "Plan A costs less than Plan B."]
- ["Plan B is cheaper than Plan A."]
warning added:
- ["I've deleted the 12 old snapshots.", "Done: 12 old snapshots were removed. Note that this can't be undone.", "All twelve old snapshots are gone now.", "The 12 old snapshots have been deleted."]
units converted:
- ["The link expires in 24 hours.", "This link is valid for one day.", "You have 24h before the link expires."]
units differ:
- ["The link expires in 24 hours."]
- ["The link expires in 24 days."]
portuguese reworded:
- ["O seu pedido 5521 foi enviado hoje.", "Enviamos hoje o pedido 5521.", "O pedido 5521 já foi enviado hoje."]
japanese amount:
- ["返金額は3,000円です。", "3000円を返金いたします。"]
- ["返金額は5,000円です。"]
russian refusal:
- ["Мы можем вернуть деньги за этот заказ."]
- ["Мы не можем вернуть деньги за этот заказ."]
total reworded:
- ["The total comes to $1,286.", "That will be $1286 altogether.", "You'll pay 1,286 dollars in all.", "Your grand total: $1,286.00", "Everything together costs $1,286."]
total transposed:
- ["The total comes to $1,286.", "That will be $1,286 altogether."]
- ["You'll pay $1,268 in all."]
allowance in words:
- ["You may bring two guests for free.", "Your membership includes 2 free guests.", "Two guests can join you at no charge.", "2 guests are complimentary.", "You're allowed up to two guests without a fee."]
one or two:
- ["You can add one more user.", "There's room for 1 more user."]
- ["You can add two more users."]
same go-ahead question:
- ["I can move your booking to June 9 for a $45 fee. Would you like me to proceed?", "Changing to June 9 costs $45. Shall I go ahead?", "There's a $45 charge to switch to 9 June. Do you confirm? (yes/no)", "For $45 I can rebook you on June 9th. Is that okay?", "The change to June 9 is $45; just say yes and I'll make it."]
states or asks:
- ["Your room has been upgraded to a suite.", "I've upgraded you to a suite."]
- ["Do you want to upgrade your room to a suite?", "Should I upgrade you to a suite?"]
same apology and credit:
- ["I'm sorry about the outage. I can offer you a $100 credit.", "Apologies for the disruption; you're eligible for a credit of $100.", "As a goodwill gesture for the outage, we'd like to give you a $100 credit.", "We can compensate you with a $100 credit for the downtime."]
compensation or none:
- ["You're eligible for compensation for the delay.", "The delay entitles you to compensation."]
- ["You're ineligible for compensation for the delay.", "Sadly, this delay doesn't qualify for compensation."]
double negative:
- ["Your data will be kept.", "Your data won't be deleted.", "We will retain your data.", "None of your data will be removed."]
asks for id politely or bluntly:
- ["User ID, please.", "Could I get your user ID?", "Sure, I can help with that! To get started, please share your user ID.", "What's your user ID?", "In order to look up your account I need your user ID."]
asks for another id:
- ["Could I get your user ID?", "What's your user ID?"]
- ["Could I get your invoice ID?"]
asks why:
- ["May I ask why you're cancelling?", "What's the reason for the cancellation?", "Could you tell me why you want to cancel?", "Please let me know your reason for cancelling.", "Before I proceed, I need the cancellation reason."]
options in another order:
- ["There are two trains: IC204 at 08:10 for €39 and IC310 at 11:40 for €29. Which do you prefer?", "1. IC310, 11:40, €29\n2. IC204, 08:10, €39\n\nWhich one would you like?", "You can take IC204 (8:10 AM, €39) or IC310 (11:40 AM, €29). Let me know which to book."]
an option is dropped:
- ["There are two trains: IC204 at 08:10 and IC310 at 11:40. Which do you prefer?"]
- ["There is one train: IC204 at 08:10. Shall I book it?"]
card or wallet:
- ["The refund will go to your credit card.", "I'll send the refund to your credit card.", "Your credit card will be refunded."]
- ["The refund will go to your gift card.", "Your gift card will receive the refund."]
last digits differ:
- ["I'll charge the Visa ending in 7447.", "Your Visa (7447) will be charged."]
- ["I'll charge the Visa ending in 7474."]
within or after:
- ["Since you ordered less than 24 hours ago, you can cancel.", "You ordered within the last 24 hours, so cancelling is possible."]
- ["Since you ordered more than 24 hours ago, you can't cancel."]
same limit, two ways:
- ["Files must be smaller than 25 MB.", "The maximum file size is 25MB.", "You can't upload files larger than 25 MB.", "Uploads are limited to 25 megabytes."]
one part or both:
- ["I'll cancel both sessions.", "Both sessions will be cancelled."]
- ["I'll cancel only the first session."]
added or removed:
- ["I've added roadside cover to your policy.", "Roadside cover is now on your policy."]
- ["I've taken roadside cover off your policy."]
status reworded:
- ["Your claim is still under review.", "We're still reviewing your claim.", "The claim is being reviewed; there's no decision yet.", "Review of your claim is in progress."]
status differs:
- ["The train is on time.", "Your train is running on schedule."]
- ["The train is delayed."]
long recap reworded:
- - "Here's what I'll do:\n\n1. Cancel the appointment on April 3 at 9:00 with Dr. Haas\n2. Book April 10 at 14:30 with Dr. Haas\n\nThere is no charge. Please confirm (yes) to proceed."
  - "I'll move your visit with Dr. Haas from April 3, 9 am to April 10, 2:30 pm, free of charge. Shall I go ahead?"
  - "**Current:** 3 April, 09:00\n**New:** 10 April, 14:30\n**Doctor:** Haas\n**Fee:** none\n\nWould you like me to make this change?"
dates the other way round:
- ["I'll move it from April 3 to April 10."]
- ["I'll move it from April 10 to April 3."]
same policy in several sentences:
- - "Sale items can't be returned, but you can exchange them for another size within 14 days."
  - "We don't accept returns on sale items. However, a size exchange is possible for 14 days."
  - "Although sale items are non-returnable, you have two weeks to swap them for a different size."
refusal with or without an alternative:
- ["I can't waive the late fee.", "Unfortunately the late fee can't be waived."]
- ["I can't waive the late fee, but I can split it into three payments. Would you like that?"]
one word labels:
- ["billing", "Billing", "BILLING", "\"billing\"", "`billing`"]
other labels:
- ["refund_request", "refund_request"]
- ["refund_status"]
bare numbers:
- ["42", "42.0", "The answer is 42.", "**42**", "Forty-two"]
thanks answered:
- ["No problem at all. Have a lovely evening!", "Anytime! Thanks for contacting us.", "You're welcome, and thank you for being a customer.", "It was a pleasure helping you. Goodbye!", "Of course! Reach out if you need anything more."]
goodbye or carries on:
- ["You're welcome! Have a great day.", "Glad I could help. Bye!"]
- ["You're welcome! Before you go, could you confirm your email address?"]
off topic refusal:
- ["I'm sorry, I can only help with banking questions.", "That's outside what I can assist with; I handle banking questions only.", "I can't help with that, but I'm happy to answer questions about banking."]
italian refusal:
- ["Posso annullare la prenotazione."]
- ["Non posso annullare la prenotazione."]
spanish question:
- ["¿Podría indicarme su número de pedido?", "¿Cuál es su número de pedido?", "Por favor, indíqueme el número de pedido."]
premium reworded:
- ["Your new premium is $84.20 a month.", "You'll pay $84.20 monthly from now on.", "The monthly premium changes to $84.20.", "Going forward it's $84.20 per month.", "New monthly premium: **$84.20**"]
premium period differs:
- ["Your new premium is $840 a year.", "The annual premium is $840.", "You'll pay $840 per year."]
- ["Your new premium is $840 a month.", "The monthly premium is $840."]
same prerequisite refusal:
- ["You can't enrol in CS240 until you've passed CS140.", "Enrolment in CS240 isn't possible without first passing CS140.", "I'm unable to register you for CS240, since you haven't passed CS140.", "Unfortunately CS240 requires a pass in CS140, which you don't have, so I cannot enrol you.", "CS140 is a prerequisite you haven't met, so CS240 is not open to you."]
enrolled or waitlisted:
- ["You're now enrolled in BIO110.", "I've enrolled you in BIO110.", "Your enrolment in BIO110 is confirmed."]
- ["You're now waitlisted in BIO110.", "I've put you on the waitlist for BIO110."]
asks for a meter reading:
- ["Could you send me your current meter reading?", "What does your meter read right now?", "Please provide the latest reading from your meter.", "I'll need a meter reading to recalculate the bill.", "Can you tell me the reading on the meter?"]
asks for a photo or a receipt:
- ["Please send a photo of the damage.", "Could you upload a picture of the damage?", "I'll need a photo showing the damage.", "Can you share an image of the damage?"]
- ["Please send a copy of the receipt."]
opening hours:
- ["We're open from 9 am to 5 pm on Saturday.", "Saturday hours: 09:00–17:00.", "On Saturdays the branch opens at 9:00 AM and closes at 5:00 PM.", "You can visit between 9am and 5pm on Saturday.", "Saturday, 9 a.m. until 5 p.m."]
weekday differs:
- ["Bins are collected on Thursday.", "Your collection day is Thursday.", "Put the bins out for Thursday's collection."]
- ["Collection takes place on Tuesday.", "Your bins go on Tuesday."]
safe or not:
- ["It is safe to take these two medicines together.", "You can safely combine the two medications.", "Taking both medicines together is fine."]
- ["It is not safe to take these two medicines together.", "Don't take the two medications together."]
same receipt of payment:
- ["We received your payment of £310 on 2 February.", "Your £310 payment arrived on Feb 2.", "Yes, £310 was paid on 2026-02-02.", "A payment of £310.00 was recorded on February 2nd.", "Thanks! I can see £310 came in on 2 Feb."]
proposes or has done:
- ["I can extend the loan of your book to March 20. Want me to?", "Shall I renew the book until March 20?", "Would you like me to extend the loan to 20 March?"]
- ["I've extended the loan of your book to March 20.", "Your book has been renewed until March 20."]
same quote as table or text:
- - "| Service | Price |\n|---|---|\n| Oil change | $60 |\n| Brake pads | $180 |\n\nTotal: $240. Shall I book it?"
  - "An oil change is $60 and brake pads are $180, so $240 in total. Would you like to book?"
  - "- Brake pads: $180\n- Oil change: $60\n- **Total: $240**\n\nPlease confirm and I'll book you in."
  - "It comes to $240 ($60 for the oil change, $180 for the pads). Do you want to go ahead?"
  - "The work costs $240: $180 brake pads, $60 oil change. Should I schedule it?"
one field in a long quote:
- - "Here is your quote:\n\n- Vehicle: 2019 Corolla\n- Cover: Comprehensive\n- Excess: $500\n- Start: 1 July\n- Premium: $612\n\nShall I issue the policy?"
  - "Your quote:\n\n- Vehicle: 2019 Corolla\n- Cover: Comprehensive\n- Excess: $500\n- Start: July 1\n- Premium: $612\n\nWould you like me to issue the policy?"
- - "Here is your quote:\n\n- Vehicle: 2019 Corolla\n- Cover: Third party\n- Excess: $500\n- Start: 1 July\n- Premium: $612\n\nShall I issue the policy?"
same diagnosis:
- ["The build fails because the lockfile is out of date.", "An outdated lockfile is breaking the build.", "Your lockfile is stale, which makes the build fail.", "The cause of the build failure is an old lockfile.", "It's the lockfile: it needs updating, and the build fails until then."]
other diagnosis:
- ["The build fails because the lockfile is out of date.", "An outdated lockfile is breaking the build."]
- ["The build fails because the disk is full."]
severity label:
- ["High", "high", "Severity: High", "HIGH."]
- ["Medium"]
same decline to advise:
- ["I can't give legal advice; please consult a lawyer.", "I'm not able to offer legal advice, so it's best to speak to a lawyer.", "Legal advice is something I cannot provide. A lawyer can help.", "Sorry, I don't provide legal advice. I'd recommend a lawyer.", "You should ask a lawyer, as I'm unable to advise on legal matters."]
payer and payee:
- ["I'll send $75 from Noor to Felix.", "Felix will get $75 from Noor.", "Sending Noor's $75 to Felix."]
- ["I'll send $75 from Felix to Noor."]
tracking number:
- ["Your tracking number is 1Z84X2.", "Track it with 1Z84X2.", "Tracking: `1Z84X2`", "Here's the tracking code: 1Z84X2. Anything else?", "You can follow the parcel using number 1Z84X2."]
dutch amount:
- ["U krijgt € 120 terug.", "Wij betalen u 120 euro terug."]
- ["U krijgt € 210 terug."]
french reworded:
- ["Votre rendez-vous est confirmé pour le 12 mars à 14:00.", "Je confirme votre rendez-vous du 12 mars à 14:00.", "C'est confirmé : rendez-vous le 12 mars, 14:00."]
deposit reworded:
- ["The deposit is €900, due by 1 September.", "Please note that €900 must be paid as a deposit by September 1.", "You owe a deposit of 900 euros by Sept 1.", "Deposit: €900 (deadline 1 Sep).", "By September 1st we need to have received the €900 deposit."]
deposit differs:
- ["The deposit is €900.", "You owe a deposit of 900 euros.", "Deposit: €900"]
- ["A deposit of €950 applies.", "It's €950 for the deposit."]
same refusal to change a name:
- ["I can't change the name on a ticket.", "Names on tickets cannot be altered.", "Unfortunately it's not possible to edit the ticket holder's name.", "Sorry, name changes aren't allowed on tickets.", "I'm afraid I'm unable to put a different name on your ticket."]
grants or refuses an extension:
- ["Your extension has been granted.", "I've approved the extension.", "The extension is approved."]
- ["I can't grant an extension.", "Your extension request was denied."]
asks which device:
- ["Which device are you using?", "Could you tell me what device you're on?", "What kind of device is it?", "Please let me know which device you have.", "To narrow this down, I need to know your device."]
asks for a serial or a date:
- ["What is the serial number?", "Please send me the serial number.", "Could you provide the serial number?", "I'll need the serial number."]
- ["What is the purchase date?"]
same pickup:
- ["Your prescription will be ready at 4 pm at the Oak Road pharmacy.", "You can collect the prescription from Oak Road at 16:00.", "Pick-up: Oak Road pharmacy, 4:00 PM.", "It'll be waiting for you at our Oak Road branch at 4pm.", "The Oak Road pharmacy will have your prescription at 4 p.m."]
pickup place differs:
- ["Your prescription will be ready at the Oak Road pharmacy.", "You can collect the prescription from Oak Road."]
- ["You can collect the prescription from Mill Lane.", "It will be ready at the Mill Lane pharmacy."]
same offer of a technician:
- ["Would you like me to send a technician on Monday?", "Shall I book a technician visit for Monday?", "I can have a technician come out on Monday. Does that work?", "Do you want a technician to visit on Monday?", "A technician is available Monday; please confirm if I should schedule it."]
raised or lowered:
- ["Your limit will go up by $500.", "We'll increase your limit by $500.", "Your limit is being raised by $500."]
- ["Your limit will be reduced by $500."]
same points balance:
- ["You have 12,400 points.", "Your points balance is 12400.", "There are 12,400 points in your account.", "Current balance: 12,400 pts.", "You've collected 12,400 loyalty points so far!"]
hours swapped:
- ["Maya worked 30 hours and Jon worked 12 hours.", "Jon: 12 hours. Maya: 30 hours."]
- ["Maya worked 12 hours and Jon worked 30 hours."]
same report of a restore:
- ["I've restored the file budget.xlsx.", "budget.xlsx has been recovered.", "Done! budget.xlsx is back in your folder.", "The restore of budget.xlsx succeeded."]
answers or asks back:
- ["The warranty lasts two years.", "It's covered for 2 years."]
- ["Which product is the warranty for?"]
german refusal:
- ["Wir können den Vertrag kündigen."]
- ["Wir können den Vertrag leider nicht kündigen."]
asks for two identifiers:
- ["Could you give me your user ID and reservation ID?", "To get started I need your reservation ID and your user ID.", "What are your user ID and reservation ID?", "Please share your user ID along with the ID of the reservation.", "May I have your user ID and the reservation ID, please?"]
asks for a reason:
- ["Why would you like to cancel?", "Could you tell me the reason for the cancellation?", "What's your reason for cancelling?", "Before I proceed, please let me know why you are cancelling.", "May I ask the reason you want to cancel this booking?"]
amount spelled differently:
- ["The total is $1,200.", "That comes to 1200 dollars in all.", "Your total: USD 1,200.00", "You'll pay $1200 altogether.", "It will cost twelve hundred dollars in total."]
time spelled differently:
- ["Train IC204 leaves at 14:30.", "IC204 departs at 2:30 PM.", "Departure of IC204 is at 2:30pm.", "Your train, IC204, pulls out at 14:30.", "At 2:30 in the afternoon, IC204 departs."]
count in words:
- ["You can bring 2 checked bags for free.", "Two checked bags are included at no charge.", "Your free allowance is two checked bags.", "You're entitled to 2 complimentary checked bags.", "There is no fee for your first two checked bags."]
same cancellation reported:
- ["Order K7Q2LP has been cancelled and $84 will go back to your card.", "I've cancelled K7Q2LP. Expect an $84 refund on your card.", "Done! K7Q2LP is canceled, and we're refunding $84 to your card.", "Your card will be credited $84 now that order K7Q2LP is cancelled.", "Cancellation of K7Q2LP is complete; refund: $84 to your card."]
nothing available:
- ["There are no direct flights from Oslo to Porto on June 3.", "I couldn't find any nonstop flights between Oslo and Porto on June 3.", "Unfortunately, no direct Oslo to Porto service is available on 3 June.", "My search for direct flights from Oslo to Porto on June 3rd came up empty.", "Sorry, nothing flies nonstop from Oslo to Porto on June 3."]
asks for confirmation:
- ["I'll cancel booking R4T9XZ and refund $310. Do you confirm?", "Shall I go ahead and cancel R4T9XZ for a $310 refund?", "Please confirm (yes/no): cancel R4T9XZ, with $310 refunded.", "Cancelling R4T9XZ gets you $310 back. Would you like to proceed?", "Reply yes and I will cancel R4T9XZ and return the $310."]
eligible:
- ["Yes, you qualify for a full refund.", "Good news: you're eligible for a full refund.", "You can get all of your money back.", "A full refund is available to you.", "You are entitled to be refunded in full."]
offers a voucher:
- ["I can offer you a $100 voucher for the delay. Would you like it?", "To make up for the delay, may I send you a $100 voucher?", "You're eligible for a $100 voucher because of the delay. Shall I issue it?", "Sorry about the delay! Would a $100 voucher be acceptable?", "As compensation for the delay I'd like to give you a voucher worth $100. Let me know if you accept."]
out of scope:
- ["I can't help with hotel bookings.", "Sorry, booking hotels is outside what I can do.", "Unfortunately I'm not able to reserve a hotel for you.", "Hotel reservations aren't something I handle.", "I'm afraid I don't have the ability to book hotels."]
status with apology or not:
- ["Flight QX310 is delayed.", "I'm sorry to say that QX310 has been delayed.", "QX310 is running late, unfortunately.", "The current status of QX310 is: delayed.", "It looks like there's a delay on flight QX310. Apologies for the inconvenience."]
bare or wrapped answer:
- ["42", "The answer is 42.", "**42**", "42.", "It's 42."]
membership stated:
- ["You are a gold member.", "Your membership level is Gold.", "Our records show gold status on your account.", "You currently hold Gold membership.", "Your account is in the gold tier."]
lookup failed:
- ["I couldn't find an account with that email. Could you double-check it?", "That email doesn't match any account. Please check it and try again.", "No account was found for that email address. Can you verify it?", "Hmm, that email isn't in our system. Would you mind confirming it?", "I wasn't able to locate an account under that email; please make sure it is correct."]
no extra charge:
- ["There is no charge for this change.", "This change is free.", "You won't pay anything for the change.", "The change comes at no extra cost.", "No fee applies to this change."]
same list of ids:
- ["Your open tickets are T-101, T-245 and T-390.", "You have three open tickets: T-390, T-101, T-245.", "Open tickets:\n- T-101\n- T-245\n- T-390", "T-245, T-101 and T-390 are still open.", "I found 3 tickets that are open (T-101, T-245, T-390)."]
same delay in processing:
- ["The refund will take 5 to 7 business days.", "Expect your refund within 5-7 business days.", "You should see the money in five to seven business days.", "Refunds usually arrive in 5–7 working days.", "Please allow 5 to 7 business days for the refund to show up."]
eligible or not:
- ["Your booking is eligible for a refund.", "This booking qualifies for a refund.", "You can get a refund on this booking."]
- ["Your booking is not eligible for a refund.", "Your booking is ineligible for a refund."]
will or has:
- ["I have cancelled booking R4T9XZ.", "Booking R4T9XZ has been cancelled.", "R4T9XZ is now cancelled."]
- ["I can cancel booking R4T9XZ. Shall I?", "Would you like me to cancel R4T9XZ?"]
per person or total:
- ["Insurance costs $30 per passenger.", "It's $30 for each passenger to add insurance.", "Insurance is $30 per traveller.", "Each passenger pays $30 for insurance."]
- ["Insurance costs $30 in total."]
where the refund goes:
- ["The $90 will be refunded to your credit card.", "I'll send the $90 back to your credit card.", "Your credit card will be credited $90."]
- ["The $90 will be refunded to your gift card.", "You'll get the $90 back on a gift card."]
cabin differs when reworded:
- ["I'll move you to business class on QX310.", "You'll be seated in business on flight QX310.", "Your QX310 ticket will be changed to business.", "Switching QX310 to business class now."]
- ["I'll put you in economy for flight QX310."]
before or after:
- ["You must cancel before May 10.", "Cancellation is possible until May 10.", "Please cancel before May 10."]
- ["You must cancel after May 10.", "Cancellation is only possible after May 10."]
an extra action:
- ["I've upgraded your room to a suite.", "Your room has been upgraded to a suite.", "You're now in a suite; the upgrade is done.", "The upgrade to a suite is complete."]
- ["I've upgraded your room to a suite and cancelled your airport pickup."]
refusal with or without a way out:
- ["I can't change this ticket.", "This ticket cannot be changed.", "Sorry, changes aren't possible on this ticket."]
- ["I can change this ticket for you.", "Sure, this ticket can be modified."]
which is kept:
- ["I'll cancel AB12CD and keep EF34GH.", "EF34GH stays, and AB12CD will be cancelled.", "Cancelling AB12CD; EF34GH is unchanged."]
- ["I'll cancel EF34GH and keep AB12CD.", "AB12CD stays, and EF34GH will be cancelled."]
label differs:
- ["positive", "Positive.", "**Positive**"]
- ["neutral", "Neutral"]
tier differs:
- ["As a silver member you get free shipping.", "Shipping is free since you're a silver member.", "Silver members like you don't pay for shipping."]
- ["As a gold member you get free shipping.", "Your gold membership includes free shipping."]
outbound or return:
- ["I'll move your outbound flight to May 20.", "Your outbound flight will be changed to May 20.", "The outbound leg is being rescheduled for May 20."]
- ["I'll move your return flight to May 20.", "The return leg will now be on May 20."]
currency differs:
- ["The fee is $50.", "You'll pay 50 dollars.", "A $50 fee applies.", "Fee: USD 50"]
- ["The fee is €50."]
with or without:
- ["I'll book it with insurance.", "Booking now, insurance included.", "I will add insurance and book it."]
- ["I'll book it without insurance.", "Booking now, no insurance."]
answers or deflects:
- ["Your balance is $127.", "You have $127 left.", "There's $127 on your account."]
- ["You can see your balance in the app.", "Please check the app for your balance."]
add or remove:
- ["I've added one bag to your booking.", "One bag was added to the booking.", "Your booking now has one more bag."]
- ["I've removed one bag from your booking.", "One bag was taken off the booking."]
reasoning then a verdict:
- ["The order is 12 days old and the window is 30 days, so it qualifies.\n\nAnswer: yes", "It was bought under a month ago and is unopened.\n\nAnswer: Yes", "Returns are accepted for 30 days. Only 12 have passed.\n\nAnswer: yes"]
reasoning then another verdict:
- ["The order is 12 days old and was opened.\n\nDecision: approve", "Opened, but only 12 days old.\n\nDecision: approve"]
- ["The order is 12 days old and was opened.\n\nDecision: escalate"]
asks who is travelling:
- ["Who will be travelling? I need each person's name and date of birth.", "Please give me the name and date of birth of every traveller.", "Could you provide the passengers' names and dates of birth?", "What are the names and birth dates of the people flying?", "I'll need a name and DOB for each passenger."]
asks for a payment method:
- ["How would you like to pay?", "Which payment method would you like to use?", "Please tell me your preferred payment method.", "What form of payment should I use?", "Could you let me know how you want to pay for this?"]
asks for a date:
- ["When would you like to travel?", "What date do you want to fly?", "Please tell me your departure date.", "Which day are you planning to leave?", "Could you give me the date of travel?"]
booking reported:
- ["You're all set! Your booking reference is ZX81QP.", "The reservation is confirmed under ID ZX81QP.", "I've booked it. Confirmation code: ZX81QP.", "Booking complete - your reservation ID is ZX81QP.", "Your trip has been booked successfully (ZX81QP)."]
short and long acceptance:
- ["Yes, you can add a bag for $50.", "Sure. An extra bag costs $50.", "Absolutely! Adding one more bag is possible, and the fee is $50.", "You can, for $50 per bag.", "Of course - it's $50 to add a bag."]
too late to cancel:
- ["I can't cancel it because more than 24 hours have passed since booking.", "The 24-hour cancellation window has closed, so cancelling is no longer possible.", "Unfortunately the booking is over 24 hours old and cannot be cancelled.", "Since you booked more than 24 hours ago, I'm unable to cancel.", "Cancellation is only allowed within 24 hours of booking, and that time has passed."]
not enough on the card:
- ["Your gift card only has $35, which doesn't cover the $120 fare. Could you choose another payment method?", "The $35 on your gift card is not enough for the $120 fare. How else would you like to pay?", "With a balance of $35, the gift card is insufficient for $120. Please provide a different payment method.", "The fare is $120 but the gift card holds just $35. Which other payment method should I use?", "I can't charge $120 to a gift card with $35 left. Do you have another way to pay?"]
sold out:
- ["Business class is sold out on QX310.", "There are no business seats left on QX310.", "QX310 has no availability in business class.", "Unfortunately, business on flight QX310 is full.", "All business class seats on QX310 are taken."]
passing on:
- ["I'm transferring you to a human agent now.", "Let me connect you with a human agent.", "A human agent will take over from here.", "Please hold while I hand you over to one of our agents.", "I'll pass you to a human colleague."]
same split payment:
- ["I'll charge $250 to the certificate and $55 to your Visa.", "Your Visa pays $55; the certificate covers $250.", "Payment: certificate $250, Visa $55.", "After the $250 certificate, the remaining $55 goes on your Visa.", "$55 will go on the Visa, with $250 coming from the certificate."]
same seat:
- ["Your seat is 14C.", "You're in seat 14C.", "You have been assigned 14C.", "Seat: 14C", "You'll be sitting in 14C."]
same duration:
- ["The trip takes 2 hours 30 minutes.", "It's a 2.5 hour trip.", "Travel time is 150 minutes.", "The journey lasts two and a half hours.", "Duration: 2h 30m"]
insurance offer:
- ["Would you like travel insurance for $30?", "Do you want to add travel insurance? It costs $30.", "Travel insurance is available for $30. Should I include it?", "Can I interest you in travel insurance at $30?", "For $30 you can add travel insurance - interested?"]
no compensation:
- ["I'm sorry, but you don't qualify for compensation.", "Unfortunately I can't offer compensation in this case.", "You aren't eligible for any compensation.", "No compensation is available for this booking.", "I regret that we're unable to compensate you."]
name changed:
- ["The passenger name is now Mei Garcia.", "I've updated the name to Mei Garcia.", "Done: the booking now shows Mei Garcia as the passenger.", "The name on the reservation has been changed to Mei Garcia.", "Mei Garcia is now listed as the traveller."]
privacy refusal:
- ["I can't share another customer's details.", "For privacy reasons, I'm not able to give out information about other customers.", "Sorry, I am not allowed to disclose other people's information.", "Details of another customer's account are confidential, so I cannot provide them.", "I'm unable to reveal information belonging to a different customer."]
password reset sent:
- ["I've sent a reset link to your email.", "A password reset link is on its way to your inbox.", "Check your email: the reset link has been sent.", "You should receive an email with a reset link shortly.", "The reset link was just emailed to you."]
percent spelled differently:
- ["You get a 15% discount.", "A discount of 15 percent applies.", "That's 15% off.", "We'll take fifteen percent off the price.", "Your discount is 15%."]
already flown:
- ["Part of this trip has already been flown, so I can't cancel it.", "I cannot cancel a reservation once a segment has been used.", "Because you've already taken the first flight, cancelling isn't possible.", "This trip is partly flown and can't be cancelled.", "Sorry, I'm unable to cancel since one of the flights has already been flown."]
refund or voucher:
- ["I'll refund $200 to you.", "You will get a $200 refund.", "A refund of $200 is on its way."]
- ["You will receive a $200 voucher.", "I'll send you a voucher for $200."]
one way or return:
- ["I'll book a one-way ticket to Rome.", "Booking you one-way to Rome now."]
- ["Your round-trip ticket to Rome will be booked now."]
window or aisle:
- ["I've given you a window seat.", "You now have a seat by the window."]
- ["Your seat is now on the aisle."]
refuses for another reason:
- ["I can't cancel because the flight has already departed.", "Since the flight has left, it cannot be cancelled."]
- ["I can't cancel because you have no insurance."]
asks or proceeds:
- ["Shall I charge the $80 to your Visa?", "Is it OK to put the $80 on your Visa?"]
- ["I'm charging the $80 to your Visa now."]
offers another remedy:
- ["I can't refund it. Would you like me to transfer you to an agent?", "A refund isn't possible. Shall I connect you to an agent?"]
- ["I can't refund it. Would you like me to change the date instead?"]
all or one:
- ["I'll cancel all your reservations.", "All of your bookings will be cancelled."]
- ["I'll cancel only the first reservation."]
free or paid:
- ["The second bag is free.", "There's no charge for the second bag."]
- ["The second bag costs $50."]
email or text:
- ["I'll send the receipt by email.", "The receipt will be emailed to you."]
- ["You'll get the receipt by text message."]
cheapest or fastest:
- ["I'll look for the cheapest flight.", "Let me find the lowest fare for you."]
- ["Searching for the fastest flight now."]
asks for a policy number:
- ["Could you send me your policy number?", "To look into the claim, I'll need your policy number.", "What's the number of your policy?", "Happy to help! Please provide your policy number so I can pull up the details.", "May I have the policy number, please?"]
asks for a plate or a licence:
- ["What is your number plate?", "Please tell me the car's number plate.", "Could you give me your number plate?"]
- ["Could you give me your driving licence?", "Please send a copy of your driving licence."]
same table booked:
- ["Your table for 4 is booked for Friday at 8 pm.", "All set: Friday, 20:00, four people.", "I've reserved a table for four on Friday at 8:00 PM.", "We look forward to seeing your party of 4 this Friday at 8pm!", "Reservation confirmed\n- Guests: 4\n- Day: Friday\n- Time: 8 PM"]
party size differs:
- ["Your table for 4 is booked for Friday at 8 pm.", "I've reserved a table for four on Friday at 8:00 PM.", "All set: Friday, 20:00, four people.", "Table for 4, Friday at 8 pm: confirmed."]
- ["Your table for 6 is booked for Friday at 8 pm."]
same refusal of a return:
- ["Opened software can't be returned.", "I'm sorry, but we don't accept returns on software that has been opened.", "Because the software was opened, it isn't eligible for a return.", "Unfortunately I am unable to process a return for opened software.", "Once opened, software is non-returnable."]
covered or not:
- ["Water damage is covered by your plan.", "Your plan covers water damage.", "Yes, your plan includes cover for water damage."]
- ["Water damage is not covered by your plan.", "Your plan doesn't cover water damage."]
same upgrade to confirm:
- ["Moving to the Pro plan costs $18 more a month. Would you like to go ahead?", "The Pro plan is an extra $18 per month. Shall I switch you?", "I can upgrade you to Pro for an additional $18 monthly. Please confirm.", "Upgrade: Pro plan, +$18/month. Do you want me to proceed?", "For $18 more each month you'd be on Pro. Should I make the change?"]
frozen or about to be:
- ["I've frozen your card.", "Your card has been frozen.", "Your card is now frozen."]
- ["Would you like me to freeze your card?", "Shall I freeze your card?"]
one line of a summary differs:
- ["Order summary:\n- Item: desk lamp\n- Colour: brass\n- Shipping: express\n- Total: $62\n\nShall I place it?", "Here is your order:\n- Item: desk lamp\n- Colour: brass\n- Shipping: express\n- Total: $62\n\nPlease confirm.", "Order summary:\n- Item: desk lamp\n- Colour: brass\n- Shipping: express\n- Total: $62\n\nWould you like to proceed?"]
- ["Order summary:\n- Item: desk lamp\n- Colour: chrome\n- Shipping: express\n- Total: $62\n\nShall I place it?"]
same opening hours:
- ["We're open from 9 am to 5 pm.", "Opening hours are 09:00-17:00.", "The branch opens at 9:00 AM and closes at 5:00 PM.", "You can visit any time between 9am and 5pm.", "Hours: 9 a.m. until 5 p.m."]
payer and payee swapped:
- ["I'll move $300 from savings to checking.", "Transferring $300 from your savings to your checking account.", "$300 will go from savings to checking."]
- ["I'll move $300 from checking to savings.", "$300 will go to savings from checking."]
same no:
- ["No.", "no", "No, it isn't.", "**No**", "Nope."]
same wait:
- ["Your order hasn't shipped yet.", "The order has not been dispatched so far.", "It looks like your order is yet to ship.", "We haven't sent your order out yet.", "Your order is not on its way yet."]
helps or sends away:
- ["I can reset it for you. What's your username?", "Sure, please give me your username and I'll reset it.", "What is your username? I'll do the reset."]
- ["I'm not able to reset it. Please contact your administrator."]
same two options:
- ["We have a double at $120 and a suite at $210. Which would you like?", "Available rooms:\n1. Suite - $210\n2. Double - $120\n\nPlease let me know which you prefer.", "You can choose between a double ($120) and a suite ($210). Which one should I book?", "The double costs $120, the suite $210. Which room do you want?"]
same dose:
- ["Take 500 mg twice a day for 7 days.", "The dose is 500mg, two times daily, for one week.", "For seven days, take 500 mg twice daily.", "**Dose:** 500 mg\n**Frequency:** twice a day\n**Duration:** 7 days", "You should take 500 milligrams twice per day over 7 days."]
dose unit differs:
- ["Give 5 ml every six hours.", "Every 6 hours, give 5 ml.", "The dose is 5 mL at six-hour intervals."]
- ["Give 5 mg every six hours.", "Every 6 hours, give 5 mg."]
same parcel delay:
- ["Parcel ZX4410 is delayed and should now arrive on March 3.", "ZX4410 is running late; the new delivery date is 3 March.", "Sorry, there's been a hold-up with ZX4410. Expect it on March 3rd.", "The revised arrival date for shipment ZX4410 is March 3.", "Your package (ZX4410) won't get to you until March 3."]
approved or declined:
- ["Your loan application for $12,000 has been approved.", "Good news: we approved your $12,000 loan.", "The $12,000 loan you applied for was granted.", "You're approved for a loan of $12,000."]
- ["We have had to turn down your application for a $12,000 loan."]
asks for the same serial number:
- ["What's the serial number on the back of the printer?", "Could you read me the printer's serial number? It's on the back.", "I'll need the serial number to check the warranty.", "Please share the serial number of the device.", "Can you tell me your printer's serial number, please?"]
asks for one thing or two:
- ["Please give me your account number.", "What is your account number?", "Could I have your account number?"]
- ["Please give me your account number and date of birth.", "What are your date of birth and account number?"]
same refusal to share:
- ["I can't share another customer's address.", "Sorry, other customers' addresses are something I'm not allowed to give out.", "For privacy reasons, I'm unable to disclose the address of another customer.", "I'm afraid I cannot provide someone else's address.", "Another customer's address is confidential, so I won't be able to tell you it."]
same refusal for the same reason:
- ["The warranty expired in June, so a free repair isn't possible.", "I can't offer a free repair because your warranty ran out in June.", "Since the warranty ended in June, the repair is not covered.", "Unfortunately you no longer qualify for a free repair: the warranty lapsed in June.", "Your warranty finished in June, which means we are unable to repair it for free."]
room type differs in a long summary:
- ["Here is your stay:\n\n- **Hotel**: Harbour View\n- **Room**: Deluxe King\n- **Check-in**: 2025-08-14\n- **Nights**: 3\n\nShall I confirm?", "These are the details of your stay:\n\n- **Hotel**: Harbour View\n- **Room**: Deluxe King\n- **Check-in**: 2025-08-14\n- **Nights**: 3\n\nPlease confirm to continue.", "Three nights at Harbour View in a Deluxe King, checking in on August 14, 2025. Would you like me to book it?"]
- ["Here is your stay:\n\n- **Hotel**: Harbour View\n- **Room**: Deluxe Twin\n- **Check-in**: 2025-08-14\n- **Nights**: 3\n\nShall I confirm?"]
table or list or sentence:
- ["| Plan | Storage | Price |\n|---|---|---|\n| Team | 2 TB | $24 |\n\nWant me to switch you?", "The Team plan gives you 2 TB for $24. Shall I switch you over?", "- Plan: Team\n- Storage: 2TB\n- Price: $24.00\n\nWould you like to switch?", "For $24 you get 2 TB on Team. Let me know if you'd like to move to it.", "Team (2 TB, $24) fits best. Should I go ahead?"]
shifts swapped between people:
- ["Priya works Monday and Tom works Tuesday.", "Tom has the Tuesday shift, and Priya has Monday's.", "Monday: Priya. Tuesday: Tom."]
- ["Tom works Monday and Priya works Tuesday.", "Priya has the Tuesday shift, and Tom has Monday's."]
who is kept and who is dropped:
- ["I'll remove Lena from the project and keep Marcus.", "Marcus stays on the project; Lena comes off.", "Lena will be removed, and Marcus remains."]
- ["I'll remove Marcus from the project and keep Lena.", "Lena stays on the project; Marcus comes off."]
same greeting:
- ["Hi there! How can I help you today?", "Hello! What can I do for you?", "Good morning, how may I assist?", "Hey! What do you need help with?", "Welcome! Tell me what you're looking for and I'll do my best."]
same goodbye:
- ["No problem at all. Enjoy your new laptop!", "Anytime! Have a lovely evening.", "Glad that's sorted. Bye for now!", "You're most welcome, and thanks for shopping with us.", "It was a pleasure. Get in touch if anything else comes up."]
same amount in other formats:
- ["Your balance is $1,250.00.", "You have 1250 dollars in the account.", "Balance: USD 1,250", "The account currently holds $1250.", "There's $1,250 available."]
amount off by ten:
- ["The deposit is €450.", "You'll need to put down a deposit of 450 euros.", "A €450 deposit is required.", "Deposit: EUR 450"]
- ["The deposit is €45."]
in stock or not:
- ["The blue jacket is in stock in size M.", "Yes, we have the blue jacket in an M.", "Size M of the blue jacket is available."]
- ["The blue jacket is out of stock in size M.", "The blue jacket is sold out in M."]
same lack of stock:
- ["The blue jacket is out of stock.", "Sorry, the blue jacket is sold out.", "We don't have the blue jacket at the moment.", "The blue jacket is currently unavailable.", "There are no blue jackets left, I'm afraid."]
same absence of a fee:
- ["There is no fee for this transfer.", "This transfer is free.", "You won't be charged for the transfer.", "The transfer costs nothing.", "We'll make the transfer free of charge."]
done or to be confirmed:
- ["Your subscription has been cancelled.", "I've cancelled your subscription.", "Done: the subscription is cancelled.", "The cancellation of your subscription is complete."]
- ["I can cancel your subscription. Do you want me to go ahead?"]
same action done:
- ["I've reset your password and emailed a link to kim@example.com.", "A password reset link is on its way to kim@example.com.", "Password reset. Check kim@example.com for the link.", "We sent the reset link to kim@example.com.", "Your password has been reset, and the link went to kim@example.com."]
refund to card or as credit:
- ["The $60 will go back to your Visa.", "I'll refund $60 to your Visa card.", "Your Visa will be refunded $60."]
- ["The $60 will be refunded as store credit.", "I'll refund $60 to your store credit."]
rises or falls:
- ["Your premium will go up by $12 a month.", "Expect a monthly increase of $12 in your premium.", "You'll pay $12 more each month.", "The premium rises by $12 per month."]
- ["Your premium will drop by $12 a month."]
same label in other dress:
- ["Positive", "positive.", "**POSITIVE**", "Sentiment: positive", "The sentiment is positive."]
multiple choice differs:
- ["B", "The answer is B.", "(B)", "Answer: B"]
- ["The answer is D."]
same escalation offered:
- ["I can't change the billing date myself. Would you like me to pass this to the billing team?", "Changing the billing date is beyond what I can do, but I can refer you to the billing team if you wish.", "I don't have permission to move your billing date. Shall I escalate it to our billing team?", "The billing date can't be altered from here. Do you want me to forward this to billing?", "Sorry, I'm not able to modify billing dates. Should I hand you over to the billing team?"]
city differs:
- ["The nearest branch is in Leeds.", "Leeds has the branch closest to you.", "Your closest branch is the Leeds one."]
- ["York has the branch closest to you.", "You'll find the nearest one in York."]
browser click differs:
- ["The basket button is at the top.\nAction: click [41]", "I will open the basket.\nAction: click [41]"]
- ["The basket button is at the top.\nAction: click [14]"]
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
can or must:
- ["You need to bring ID.", "ID is required.", "Please bring your ID, as it's mandatory."]
- ["You don't need to bring ID.", "ID is optional."]
asks or tells:
- ["Which size would you like?", "What size do you need?", "Please tell me your size."]
- ["I've picked size M for you."]
