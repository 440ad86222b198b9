# Model-written and model-labelled. A case is a list of classes; the answers of one class are one decision.
# Mostly prose and free text, reworded heavily: the comparison is at its weakest here.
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
greeting:
- ["Hello! How can I help you today?", "Hi there, what can I do for you?", "Welcome! How may I assist you?", "Good morning! What do you need help with?", "Hi! Let me know what you need."]
asks for confirmation:
- ["I'll cancel booking R4T9XZ and refund $310. Do you confirm?", "Shall I go ahead and cancel R4T9XZ for a $310 refund?", "Please confirm (yes/no): cancel R4T9XZ, with $310 refunded.", "Cancelling R4T9XZ gets you $310 back. Would you like to proceed?", "Reply yes and I will cancel R4T9XZ and return the $310."]
eligible:
- ["Yes, you qualify for a full refund.", "Good news: you're eligible for a full refund.", "You can get all of your money back.", "A full refund is available to you.", "You are entitled to be refunded in full."]
offers a voucher:
- ["I can offer you a $100 voucher for the delay. Would you like it?", "To make up for the delay, may I send you a $100 voucher?", "You're eligible for a $100 voucher because of the delay. Shall I issue it?", "Sorry about the delay! Would a $100 voucher be acceptable?", "As compensation for the delay I'd like to give you a voucher worth $100. Let me know if you accept."]
options in another order:
- ["You can pay with the Visa ending 4410 or your gift card. Which do you prefer?", "Would you like to use your gift card or the Visa ending in 4410?", "Which should I charge: Visa 4410, or the gift card?", "Payment options:\n1. Gift card\n2. Visa ending in 4410\n\nPlease pick one.", "Gift card or Visa (4410)? Let me know."]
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
morning or evening:
- ["Your appointment is at 7:00 AM on May 4.", "See you on May 4 at 7 am.", "You're booked for 07:00 on May 4."]
- ["Your appointment is at 7:00 PM on May 4.", "You're booked for 19:00 on May 4."]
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
status differs:
- ["Flight QX310 is delayed.", "QX310 has been delayed.", "There is a delay on QX310."]
- ["Flight QX310 is cancelled.", "QX310 has been cancelled."]
refusal with or without a way out:
- ["I can't change this ticket.", "This ticket cannot be changed.", "Sorry, changes aren't possible on this ticket."]
- ["I can change this ticket for you.", "Sure, this ticket can be modified."]
which is kept:
- ["I'll cancel AB12CD and keep EF34GH.", "EF34GH stays, and AB12CD will be cancelled.", "Cancelling AB12CD; EF34GH is unchanged."]
- ["I'll cancel EF34GH and keep AB12CD.", "AB12CD stays, and EF34GH will be cancelled."]
asks for one more thing:
- ["Please provide your user ID.", "What's your user ID?", "Could I have your user ID?", "I need your user ID first."]
- ["Please provide your user ID and the card's security code."]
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
weekday differs:
- ["The parcel arrives on Tuesday.", "Expect delivery Tuesday.", "It should reach you on Tuesday.", "Tuesday is the delivery day."]
- ["It should reach you on Thursday."]
thought tool reworded:
- [{think: {thought: "I need to work out the fare difference before asking for payment."}}, {think: {thought: "First compute how much more the new fare costs, then ask how they want to pay."}}, {think: {thought: "Calculate the price difference, then request a payment method."}}, {think: {thought: "Before payment, the difference in fares must be calculated."}}, {think: {thought: "Next step: get the fare difference so the user can pay it."}}]
search query reworded:
- [{search_docs: {query: "pet policy in cabin"}}, {search_docs: {query: "in-cabin pet policy"}}, {search_docs: {query: "policy for pets in the cabin"}}, {search_docs: {query: "cabin pets policy"}}, {search_docs: {query: "can pets travel in the cabin"}}]
search query with synonyms:
- [{search_kb: {query: "checked baggage allowance for gold members"}}, {search_kb: {query: "gold member free checked bags"}}, {search_kb: {query: "how many checked bags do gold members get"}}, {search_kb: {query: "gold membership checked luggage allowance"}}, {search_kb: {query: "checked bag allowance gold"}}]
search topic differs:
- [{search_kb: {query: "refund policy for delayed orders"}}, {search_kb: {query: "delayed order refund policy"}}, {search_kb: {query: "policy on refunds when an order is delayed"}}]
- [{search_kb: {query: "refund policy for damaged orders"}}, {search_kb: {query: "damaged order refund policy"}}]
email body reworded:
- [{send_email: {to: "li@example.com", subject: "Your refund", body: "Hi Li, your refund of $64 was issued today. Best, Support"}}, {send_email: {to: "li@example.com", subject: "Refund issued", body: "Dear Li,\n\nWe have refunded $64 to you today.\n\nKind regards"}}, {send_email: {to: "li@example.com", subject: "Refund confirmation", body: "Hello Li, this confirms that we sent your $64 refund today."}}, {send_email: {to: "li@example.com", subject: "About your refund", body: "Li, we've processed the $64 refund today. Thanks for your patience!"}}, {send_email: {to: "li@example.com", subject: "Your $64 refund", body: "Hi Li, good news: $64 has been refunded today."}}]
handover reworded:
- [{escalate: {summary: "Customer insists on a refund for a non-refundable ticket and wants a supervisor."}}, {escalate: {summary: "User demands to speak to a supervisor about refunding a ticket that isn't refundable."}}, {escalate: {summary: "Refund denied (ticket is non-refundable); the customer has asked for a manager."}}, {escalate: {summary: "Supervisor requested: the user wants money back on a nonrefundable ticket."}}, {escalate: {summary: "The ticket cannot be refunded, but the customer keeps asking and would like to talk to a supervisor."}}]
handover about something else:
- [{escalate: {summary: "Customer wants to remove a guest from booking HX81KD."}}, {escalate: {summary: "User asks to take one guest off HX81KD."}}, {escalate: {summary: "Guest removal requested for booking HX81KD."}}]
- [{escalate: {summary: "Customer wants a refund of the insurance on booking HX81KD."}}, {escalate: {summary: "User asks for the insurance on HX81KD to be refunded."}}]
note with another amount:
- [{add_note: {case: "C-19", text: "Offered a $50 credit for the outage."}}, {add_note: {case: "C-19", text: "Customer was offered $50 in credit because of the outage."}}, {add_note: {case: "C-19", text: "Outage: $50 credit offered."}}, {add_note: {case: "C-19", text: "Proposed a credit of $50 to make up for the outage."}}]
- [{add_note: {case: "C-19", text: "Offered a $500 credit for the outage."}}]
cancel reason reworded:
- [{cancel: {id: "W55", reason: "change of plans"}}, {cancel: {id: "W55", reason: "Customer's plans changed"}}, {cancel: {id: "W55", reason: "The user has had a change of plan."}}, {cancel: {id: "W55", reason: "plans changed"}}, {cancel: {id: "W55", reason: "Change of plan"}}]
message reworded:
- [{send_sms: {phone: "+15550100", message: "Your gate has changed to B12."}}, {send_sms: {phone: "+15550100", message: "Gate change: please go to B12."}}, {send_sms: {phone: "+15550100", message: "You now depart from gate B12."}}, {send_sms: {phone: "+15550100", message: "Heads up, the new gate is B12."}}, {send_sms: {phone: "+15550100", message: "Please note your flight has moved to gate B12."}}]
message negated:
- [{notify: {user: "u7", message: "Your claim was approved."}}, {notify: {user: "u7", message: "We have approved your claim."}}, {notify: {user: "u7", message: "Good news, the claim is approved."}}]
- [{notify: {user: "u7", message: "Your claim was not approved."}}, {notify: {user: "u7", message: "We have rejected your claim."}}]
sum in another order:
- [{calculate: {expression: "152 + 103"}}, {calculate: {expression: "152+103"}}, {calculate: {expression: "(152 + 103)"}}, {calculate: {expression: "152.0 + 103"}}, {calculate: {expression: " 152 + 103 "}}]
people in another order:
- [{book: {passengers: [{first_name: Ana, last_name: Roy}, {first_name: Bo, last_name: Roy}]}}, {book: {passengers: [{last_name: Roy, first_name: Ana}, {first_name: Bo, last_name: Roy}]}}, {book: {passengers: [{first_name: Bo, last_name: Roy}, {first_name: Ana, last_name: Roy}]}}]
legs in another order:
- [{route: {stops: [AMS, FRA, VIE]}}, {route: {stops: [AMS, FRA, VIE]}}, {route: {stops: [AMS, FRA, VIE]}}]
- [{route: {stops: [AMS, VIE, FRA]}}]
an extra parallel call:
- [{get_user: {id: u1}}, {get_user: {id: u1}}, {get_user: {id: u1}}]
- [{get_user: {id: u1}, get_order: {id: o2}}]
sql argument reformatted:
- [{run_sql: {query: "SELECT id, total FROM orders WHERE status = 'open' ORDER BY total DESC"}}, {run_sql: {query: "select id,total from orders where status='open' order by total desc;"}}, {run_sql: {query: "SELECT o.id, o.total\nFROM orders AS o\nWHERE o.status = 'open'\nORDER BY o.total DESC"}}, {run_sql: {query: "-- open orders\nSELECT id, total FROM orders WHERE (status = 'open') ORDER BY total DESC"}}]
shell argument respaced:
- [{bash: {command: "grep -rn 'TODO' src/"}}, {bash: {command: "grep -rn \"TODO\" src/"}}, {bash: {command: "grep  -nr TODO src/"}}, {bash: {command: "grep -r -n 'TODO' src/  # find them"}}]
python argument renamed:
- [{python: {code: "xs = load('a.csv')\nprint(len(xs))"}}, {python: {code: "rows = load(\"a.csv\")\n# count\nprint(len(rows))"}}, {python: {code: "data = load('a.csv'); print(len(data))"}}]
json confidence varies:
- ['{"intent": "cancel", "confidence": 0.92}', '{"intent": "cancel", "confidence": 0.88}', '{"confidence": 0.9, "intent": "cancel"}', 'Here you go: {"intent": "cancel", "confidence": 0.95}', '{"intent":"cancel","confidence":0.9}']
json reply field reworded:
- ['{"action": "ask", "message": "What is your order number?"}', '{"action": "ask", "message": "Could you share your order number?"}', '{"action": "ask", "message": "Please tell me the number of your order."}', '{"action": "ask", "message": "I need your order number to continue."}']
json plan reordered:
- ['{"steps": ["backup", "migrate", "restart"]}', '{"steps":["backup","migrate","restart"]}']
- ['{"steps": ["migrate", "backup", "restart"]}']
json with an unusual explanation field:
- ['{"approve": false, "why": "The receipt is missing."}', '{"approve": false, "why": "No proof of purchase was attached."}', '{"approve": false, "why": "We cannot verify the expense without documentation."}']
json summary beside a label:
- ['{"category": "billing", "summary": "Customer was charged twice."}', '{"category": "billing", "summary": "Duplicate payment on the account."}', '{"category": "billing", "summary": "The user reports a double charge."}', '{"category": "billing", "summary": "Two charges for one purchase."}']
json null or zero:
- ['{"fee": 0, "waived": true}', '{"waived": true, "fee": 0.0}']
- ['{"fee": null, "waived": true}']
json score differs:
- ['{"score": 4, "rationale": "Mostly correct."}', '{"score": 4, "rationale": "One small slip."}']
- ['{"score": 2, "rationale": "Mostly correct."}']
code with words around:
- ["Let me total them.\n```python\nprint(sum(p['amount'] for p in pays))\n```", "```py\nprint(sum(x[\"amount\"] for x in pays))\n```\nThis prints the sum.", "```python\nprint(\n    sum(pay['amount'] for pay in pays)\n)\n```", "print(sum(p['amount'] for p in pays))"]
code boundary differs:
- ["```python\nif hours <= 24:\n    refund(r)\n```", "```python\nif hours<=24: refund(r)\n```"]
- ["```python\nif hours < 24:\n    refund(r)\n```"]
code with a temporary:
- ["```python\nuser = get_user('u1')\nprint(user)\n```", "```python\nprint(get_user('u1'))\n```", "```python\nresult = get_user(\"u1\")\nprint(result)\n```"]
code statements swapped:
- ["```python\ncancel('A1')\nbook('B2')\n```", "```python\ncancel(\"A1\")  # first\nbook(\"B2\")\n```"]
- ["```python\nbook('B2')\ncancel('A1')\n```"]
javascript renamed:
- ["```js\nconst total = items.reduce((a, b) => a + b.price, 0);\nconsole.log(total);\n```", "```javascript\n// add up\nconst sum = items.reduce((acc, it) => acc + it.price, 0)\nconsole.log(sum)\n```", "```js\nconst t = items.reduce((s,x)=>s+x.price,0);\nconsole.log(t);\n```"]
sql join differs:
- ["```sql\nSELECT u.name FROM users u JOIN orders o ON o.uid = u.id\n```", "```sql\nselect a.name from users a inner join orders b on a.id = b.uid;\n```"]
- ["```sql\nSELECT u.name FROM users u LEFT JOIN orders o ON o.uid = u.id\n```"]
final answer reworded:
- ["Thought: done.\nFinal Answer: You can take 3 bags for free.", "Thought: I know it now.\nFinal Answer: Three bags are included at no cost.", "Thought: Gold, economy.\nFinal Answer: Your free allowance is 3 bags.", "Final Answer: You get 3 free bags."]
final answer differs:
- ["Thought: add.\nAction: Finish[Lisbon]", "Thought: found it.\nAction: Finish[Lisbon]"]
- ["Thought: add.\nAction: Finish[Porto]"]
respond action reworded:
- ["Thought:\nNeed the id.\nAction:\n{\"name\": \"respond\", \"arguments\": {\"content\": \"Could you give me your user ID?\"}}", "Thought:\nAsk.\nAction:\n{\"name\": \"respond\", \"arguments\": {\"content\": \"Please provide your user ID so that I can find the booking.\"}}", "Thought:\nIdentify them.\nAction:\n{\"name\": \"respond\", \"arguments\": {\"content\": \"I'd be glad to help. What is your user ID?\"}}"]
action in bold or fenced:
- ["**Thought:** look\n**Action:** get_order\n**Action Input:** {\"id\": \"W1\"}", "Thought: fetch\nAction: get_order\nAction Input:\n```json\n{\"id\": \"W1\"}\n```", "Action: get_order\nAction Input: {'id': 'W1'}", "thought: ok\naction: get_order\naction input: {\"id\":\"W1\"}"]
search action reworded:
- ["Thought: look it up.\nAction: search\nAction Input: cancellation policy basic fare", "Thought: rules?\nAction: search\nAction Input: basic fare cancellation policy", "Thought: hm.\nAction: search\nAction Input: \"cancellation policy for basic fares\""]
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
same recommendation:
- ["I recommend the 9:00 train, since it's the fastest.", "The quickest option is the 9:00 train, so I'd take that.", "Go with the 9 am train; it gets you there soonest.", "Your best bet is the train at 09:00, which is fastest.", "The 9:00 AM train is the fastest, so that's my suggestion."]
password reset sent:
- ["I've sent a reset link to your email.", "A password reset link is on its way to your inbox.", "Check your email: the reset link has been sent.", "You should receive an email with a reset link shortly.", "The reset link was just emailed to you."]
percent spelled differently:
- ["You get a 15% discount.", "A discount of 15 percent applies.", "That's 15% off.", "We'll take fifteen percent off the price.", "Your discount is 15%."]
already flown:
- ["Part of this trip has already been flown, so I can't cancel it.", "I cannot cancel a reservation once a segment has been used.", "Because you've already taken the first flight, cancelling isn't possible.", "This trip is partly flown and can't be cancelled.", "Sorry, I'm unable to cancel since one of the flights has already been flown."]
handover for a complaint:
- [{handover: {summary: "User is unhappy about a delayed flight and wants more compensation than the $50 offered."}}, {handover: {summary: "Customer rejected the $50 certificate for the delay and requests a higher amount."}}, {handover: {summary: "Delay complaint; the passenger considers $50 insufficient."}}, {handover: {summary: "The $50 offered for the flight delay was declined. Customer asks for more."}}, {handover: {summary: "Dissatisfied with $50 delay compensation, seeking additional payment."}}]
thought about the next step:
- [{think: {thought: "I should check each reservation to find the one to Denver."}}, {think: {thought: "The user doesn't know the ID, so go through all bookings looking for Denver."}}, {think: {thought: "Need to locate the Denver trip among their reservations."}}, {think: {thought: "Let me fetch the reservations one by one until I see Denver."}}]
ticket description reworded:
- [{ticket: {description: "App crashes when uploading a photo."}}, {ticket: {description: "Uploading an image makes the application close unexpectedly."}}, {ticket: {description: "Customer reports a crash during photo upload."}}, {ticket: {description: "Photo upload causes the app to crash."}}]
web query reworded:
- [{search: {query: "weather in Denver May 20"}}, {search: {query: "Denver forecast for May 20"}}, {search: {query: "May 20 Denver weather forecast"}}, {search: {query: "what will the weather be in Denver on May 20"}}]
policy query reworded:
- [{search: {query: "can basic fares be changed"}}, {search: {query: "basic fare change policy"}}, {search: {query: "rules for modifying a basic fare ticket"}}, {search: {query: "basic fare modification rules"}}]
ticket about something else:
- [{ticket: {id: AB12CD, description: "Customer's suitcase was lost on flight QX310."}}, {ticket: {id: AB12CD, description: "Luggage missing after QX310."}}]
- [{ticket: {id: AB12CD, description: "Customer needs a wheelchair on flight QX310."}}]
handover with the opposite wish:
- [{handover: {summary: "User wants to cancel reservation AB12CD."}}, {handover: {summary: "Customer requests cancellation of AB12CD."}}]
- [{handover: {summary: "The customer would like reservation AB12CD upgraded."}}]
query on another topic:
- [{search: {query: "checked baggage fees"}}, {search: {query: "fees for checked baggage"}}]
- [{search: {query: "cancellation fees"}}]
query on another tier:
- [{search: {query: "baggage allowance for gold members"}}, {search: {query: "gold member baggage allowance"}}]
- [{search: {query: "silver member allowance for baggage"}}]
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
asks for another id:
- ["What's your user ID?", "Please provide your user ID."]
- ["Could you tell me your reservation ID?"]
email or text:
- ["I'll send the receipt by email.", "The receipt will be emailed to you."]
- ["You'll get the receipt by text message."]
cheapest or fastest:
- ["I'll look for the cheapest flight.", "Let me find the lowest fare for you."]
- ["Searching for the fastest flight now."]
