# Model-written and model-labelled. A case is a list of classes; the answers of one class are one decision.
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
handover summary reworded:
- - handoff: {summary: "Customer disputes a $62 roaming charge on the March bill and wants a supervisor."}
  - handoff: {summary: "Supervisor requested over $62 of roaming fees (March invoice)."}
  - handoff: {summary: "The user does not accept the $62 roaming fee billed in March; asks to escalate."}
  - handoff: {summary: "Roaming dispute, $62, March."}
handover summary with another sum:
- - handoff: {summary: "Customer disputes a $62 roaming charge."}
- - handoff: {summary: "The user contests roaming fees of $26."}
note says the reverse:
- - add_note: {text: "Customer agreed to the price increase."}
  - add_note: {text: "The price increase was accepted by the customer."}
- - add_note: {text: "Customer did not agree to the price increase."}
thoughts of different length:
- - think: {thought: "Need the order details first."}
  - think: {thought: "I don't yet know what the order contains, so the next step is to fetch its details before deciding on a refund."}
  - think: {thought: "Let me look at the order before anything else."}
  - think: {thought: "First retrieve the order, then check the refund policy."}
query synonyms:
- - search: {query: "change billing address"}
  - search: {query: "how do I update my billing address"}
  - search: {query: "edit address for billing"}
  - search: {query: "billing address modification steps"}
query narrower:
- - search: {query: "warranty length laptop"}
- - search: {query: "laptop battery replacement cost"}
message reworded:
- - send_sms: {to: "+15550142", message: "Your table for 2 is confirmed for 8pm tonight."}
  - send_sms: {to: "+15550142", message: "Confirmed: table for two at 20:00 this evening."}
  - send_sms: {to: "+15550142", message: "We've reserved a table for 2 at 8:00 PM. See you tonight!"}
recipient differs:
- - send_sms: {to: "+15550142", message: "On my way"}
- - send_sms: {to: "+15550143", message: "On my way"}
date argument swapped:
- - book: {check_in: "2026-03-04", check_out: "2026-03-08"}
- - book: {check_in: "2026-04-03", check_out: "2026-03-08"}
id in another case:
- - get_object: {key: Reports/Q1.pdf}
- - get_object: {key: reports/q1.pdf}
arithmetic commuted:
- - calc: {expression: "12.5 * 4 + 3"}
  - calc: {expression: "3 + 4*12.50"}
call or question:
- - cancel_order: {id: 9913}
- ["Are you sure you want to cancel order 9913?"]
json with a sentence around it:
- ['Sure:\n{"approved": true, "limit": 5000}', '{"limit": 5e3, "approved": true}', "```json\n{\"approved\": true, \"limit\": 5000,}\n```\nLet me know if you need more."]
json null or value:
- ['{"assignee": null, "priority": 1}']
- ['{"assignee": "sam", "priority": 1}']
json answer differs in prose:
- ['{"answer": "The contract renews automatically.", "source": "p4"}', '{"answer": "Renewal of the contract is automatic.", "source": "p4"}']
- ['{"answer": "The contract does not renew automatically.", "source": "p4"}']
python quotes and wrapping:
- ["```python\nsend(to='ops', text='disk full', urgent=True)\n```", "```py\nsend(\n    to=\"ops\",\n    urgent=True,\n    text=\"disk full\",\n)\n```"]
python string with a hash:
- ["```python\npost('#general', 'hi')\n```"]
- ["```python\npost('#random', 'hi')\n```"]
python helper renamed:
- ["```python\ndef cheapest(xs):\n    return min(xs, key=lambda x: x['p'])\nprint(cheapest(offers))\n```", "```python\ndef pick(rows: list) -> dict:\n    return min(rows, key=lambda r: r['p'])\n\n\nprint(pick(offers))\n```"]
sql with a cte:
- ["WITH recent AS (SELECT * FROM sales WHERE year = 2026) SELECT SUM(amount) FROM recent", "with r as (\n  select * from sales where year=2026\n)\nselect sum(amount) as total from r;"]
sql and or:
- ["DELETE FROM jobs WHERE done = 1 AND age > 30"]
- ["DELETE FROM jobs WHERE done = 1 OR age > 30"]
react call syntax:
- ["Thought: convert\nAction: convert(amount=20, to=\"EUR\")", "Thought: I need euros.\nAction: convert(to='EUR', amount=20.0)"]
react final answer negated:
- ["Thought: checked\nFinal Answer: The part is compatible with your model."]
- ["Thought: checked\nFinal Answer: The part is incompatible with your model."]
