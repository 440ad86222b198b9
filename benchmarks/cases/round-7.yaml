# Model-written and model-labelled. A case is a list of classes; the answers of one class are one decision.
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
same apology and credit:
- ["Sorry for the outage. I've added a $15 credit to your account.", "A $15 credit has been applied to your account for the outage.", "We apologise for the downtime and have credited you $15.", "Your account now has a credit of $15.00 to make up for the outage.", "I understand how frustrating that was. I have issued you a $15 credit."]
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
dose differs:
- ["Take 2 tablets every 8 hours.", "Every 8 hours, take two tablets.", "The dose is two tablets at 8-hour intervals."]
- ["Take 2 tablets every 4 hours."]
incident summary reworded:
- [{page: {team: db, summary: "Replica db-7 is 40 minutes behind the primary."}}, {page: {team: db, summary: "Replication lag of 40 minutes on db-7."}}, {page: {team: db, summary: "db-7 has fallen 40 min behind its primary."}}, {page: {team: db, summary: "The db-7 replica is lagging by 40 minutes."}}]
summary names another host:
- [{page: {team: db, summary: "Replica db-7 is behind the primary."}}, {page: {team: db, summary: "Replication lag on db-7."}}]
- [{page: {team: db, summary: "Replica db-9 is behind the primary."}}]
handover reworded:
- [{handover: {summary: "Tenant Ola Berg disputes the $200 cleaning fee and wants it waived."}}, {handover: {summary: "Ola Berg is asking us to drop the $200 cleaning charge, which she contests."}}, {handover: {summary: "Dispute over a $200 cleaning fee; Ola Berg requests a waiver."}}, {handover: {summary: "The user (Ola Berg) does not agree with the cleaning fee of $200 and would like it removed."}}]
recipe query reworded:
- [{search: {query: "gluten free banana bread recipe"}}, {search: {query: "recipe for banana bread, gluten-free"}}, {search: {query: "how to make gluten free banana bread"}}, {search: {query: "banana bread gluten free"}}]
query for another city:
- [{search: {query: "hotels near Lyon station"}}, {search: {query: "Lyon station hotels"}}]
- [{search: {query: "hotels near Lille station"}}]
nested keys reordered:
- [{ship: {to: {city: Graz, zip: "8010"}, items: [{sku: A1, qty: 2}]}}, {ship: {items: [{qty: 2.0, sku: A1}], to: {zip: "8010", city: Graz}}}]
nested quantity differs:
- [{ship: {items: [{sku: A1, qty: 2}, {sku: B2, qty: 1}]}}, {ship: {items: [{qty: 2, sku: A1}, {qty: 1, sku: B2}]}}]
- [{ship: {items: [{sku: A1, qty: 1}, {sku: B2, qty: 2}]}}]
sign differs:
- [{adjust: {account: a1, amount: 40}}, {adjust: {amount: 40.0, account: a1}}]
- [{adjust: {account: a1, amount: -40}}]
an optional argument added:
- [{delete: {path: logs}}, {delete: {path: logs}}]
- [{delete: {path: logs, recursive: true}}]
calls or asks:
- [{unlock: {door: front}}, {unlock: {door: front}}]
- ["Do you want me to unlock the front door?"]
json with steps of reasoning:
- ['{"reasoning": ["Over the limit.", "No receipt."], "approved": false}', '{"approved": false, "reasoning": ["There is no receipt"]}', "```json\n{\"approved\": false, \"reasoning\": []}\n```"]
json route reworded beside a query:
- ['{"agent": "research", "task": "Find last quarter revenue for Acme."}', '{"agent": "research", "task": "Look up what Acme earned in revenue last quarter."}', '{"task": "Get Acme revenue for the last quarter", "agent": "research"}']
json extracted date differs:
- ['{"vendor": "Acme", "due": "2026-03-04"}', '{"due":"2026-03-04","vendor":"Acme"}']
- ['{"vendor": "Acme", "due": "2026-04-03"}']
code respaced with types:
- ["```python\ndef late(loans):\n    return [x for x in loans if x.days > 30]\n```", "```python\ndef late(items: list) -> list:\n    # overdue\n    return [\n        loan for loan in items\n        if loan.days > 30\n    ]\n```"]
code sorts the other way:
- ["```python\nprint(sorted(bids)[0])\n```", "```python\n# lowest\nprint( sorted(bids)[0] )\n```"]
- ["```python\nprint(sorted(bids)[-1])\n```"]
sql with another alias:
- ["```sql\nSELECT city, COUNT(*) AS n FROM shops GROUP BY city ORDER BY n DESC\n```", "select city, count(*) as total from shops group by city order by total desc;"]
sql and or or:
- ["SELECT id FROM loans WHERE late = 1 AND paid = 0", "select id from loans where paid=0 and late=1"]
- ["SELECT id FROM loans WHERE late = 1 OR paid = 0"]
action after long thoughts:
- ["Thought: The tenant paid $900, not $950.\nAction: get_ledger\nAction Input: {\"unit\": \"4B\"}", "Thought: I won't call send_notice yet.\nAction: get_ledger\nAction Input: {\"unit\":\"4B\"}\nObservation:"]
final answers with another sum:
- ["Thought: done\nFinal Answer: You owe $50.", "Thought: 950 - 900\nFinal Answer: The amount due is $50."]
- ["Thought: done\nFinal Answer: You owe $150."]
