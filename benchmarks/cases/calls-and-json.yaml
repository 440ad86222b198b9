# Model-written and model-labelled. A case is a list of classes; the answers of one class are one decision.
query reworded:
- - search_docs: {query: how to rotate API keys}
  - search_docs: {query: rotate API key}
  - search_docs: {query: API key rotation}
  - search_docs: {query: rotating API keys guide}
query on another subject:
- - search_docs: {query: parental leave policy}
  - search_docs: {query: policy on parental leave}
- - search_docs: {query: sick leave policy}
thought reworded:
- - think: {thought: "The invoice total is 480, and the customer paid 500, so 20 is owed back."}
  - think: {thought: "Customer paid 500 against an invoice of 480. I need to return 20."}
  - think: {thought: "Overpayment: 500 - 480 = 20. Refund the difference."}
ticket text reworded:
- - open_incident: {service: checkout, severity: 2, description: "Checkout returns 502 errors since the last deploy."}
  - open_incident: {service: checkout, severity: 2, description: "502s on checkout following the latest deployment."}
  - open_incident: {service: checkout, severity: 2, description: "Users cannot check out; the service responds with 502 after deploy."}
  - open_incident: {service: checkout, severity: 2, description: "After the most recent release, checkout is failing with HTTP 502."}
message says the opposite:
- - send_email: {to: kim@example.com, body: "Hi Kim, your leave request for July 8 is approved."}
  - send_email: {to: kim@example.com, body: "Kim, I've approved your July 8 leave request. Enjoy!"}
- - send_email: {to: kim@example.com, body: "Hi Kim, your leave request for July 8 is not approved."}
one parallel call is missing:
- - {get_weather: {city: Oslo}, get_time: {city: Oslo}}
  - {get_time: {city: Oslo}, get_weather: {city: Oslo}}
- - {get_weather: {city: Oslo}}
sql aliases:
- - run: {query: "SELECT o.id, c.name FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.total > 100"}
  - run: {query: "select orders.id, customers.name\nfrom orders inner join customers on orders.customer_id = customers.id\nwhere orders.total > 100;"}
  - run: {query: "SELECT a.id, b.name FROM orders AS a JOIN customers AS b ON b.id = a.customer_id WHERE 100 < a.total -- big ones"}
verdict with confidence:
- ['{"label": "spam", "confidence": 0.93, "explanation": "Asks for bank details."}', '{"label": "spam", "confidence": 0.88, "explanation": "Classic phishing wording."}', 'Here is my verdict: {"explanation": "Suspicious link", "label": "spam", "confidence": 0.9}']
reason code differs:
- ['{"action": "reject", "reason": "duplicate"}']
- ['{"action": "reject", "reason": "fraud"}']
plan steps reordered:
- ['{"steps": ["backup", "migrate", "verify"]}', '{"steps":["backup","migrate","verify"]}']
- ['{"steps": ["migrate", "backup", "verify"]}']
json reply reworded:
- ['{"intent": "cancel", "reply": "Sure, which order would you like to cancel?"}', '{"intent": "cancel", "reply": "Which order should I cancel for you?"}', '{"intent": "cancel", "reply": "No problem. Please tell me which order you want cancelled."}']
final answer reworded:
- ["Thought: Done.\nFinal Answer: The bridge opened in 1932.", "Thought: I have it.\nFinal Answer: It was opened in 1932.", "Thought: Found the year.\nFinal Answer: 1932"]
final answer differs:
- ["Thought: ok\nAction: Finish[Canberra]", "Thought: sure\nAction: Finish[Canberra]"]
- ["Thought: ok\nAction: Finish[Sydney]"]
imagined observation:
- ["Thought: check\nAction: stock\nAction Input: {\"sku\": \"K-22\"}", "Thought: look\nAction: stock\nAction Input: {'sku': 'K-22'}\nObservation: 4 left\nThought: enough\nFinal Answer: yes"]
tagged call:
- ["<tool_call>\n{\"name\": \"lights\", \"arguments\": {\"room\": \"hall\", \"on\": true}}\n</tool_call>", "Sure.\n<tool_call>{\"arguments\": {\"on\": true, \"room\": \"hall\"}, \"name\": \"lights\"}</tool_call>"]
- ["<tool_call>{\"name\": \"lights\", \"arguments\": {\"room\": \"hall\", \"on\": false}}</tool_call>"]
click target:
- ["Thought: buy it\nAction: click[Buy Now]", "Action: click[Buy Now]"]
- ["Thought: buy it\nAction: click[Back to Search]"]
query with filler:
- - web_search: {query: "weather Lisbon tomorrow"}
  - web_search: {query: "Lisbon weather forecast for tomorrow"}
  - web_search: {query: "what will the weather be in Lisbon tomorrow"}
  - web_search: {query: "tomorrow's forecast Lisbon"}
query paraphrased:
- - kb_search: {query: "return policy for damaged items", top_k: 3}
  - kb_search: {query: "damaged item returns", top_k: 3}
  - kb_search: {query: "can a damaged product be returned", top_k: 3}
  - kb_search: {query: "rules on returning goods that arrived broken", top_k: 3}
query about another city:
- - web_search: {query: "best hotels near the old town in Prague"}
  - web_search: {query: "Prague old town best hotels"}
- - web_search: {query: "best hotels near the old town in Vienna"}
thought with no figures:
- - think: {thought: "I should verify the caller's identity before making any change."}
  - think: {thought: "Before modifying anything, confirm who the user is."}
  - think: {thought: "Identity check comes first; changes afterwards."}
  - think: {thought: "No changes until the customer has been verified."}
handover note asks for another thing:
- - escalate: {summary: "Customer wants to close the account after a duplicate charge."}
  - escalate: {summary: "Charged twice; the customer now asks to close their account."}
- - escalate: {summary: "Customer cannot log in because two-factor codes never arrive."}
commit message:
- - git_commit: {message: "Fix null check in parser"}
  - git_commit: {message: "fix: handle null in the parser"}
  - git_commit: {message: "Parser: guard against null input"}
short reason beside an amount:
- - refund: {order: A77, amount: 19.99, reason: "Item arrived damaged"}
  - refund: {order: A77, amount: 19.99, reason: "damaged on arrival"}
  - refund: {order: A77, amount: 19.99, reason: "The product was broken when delivered."}
  - refund: {order: A77, amount: 19.99, reason: "Customer received a damaged item"}
street differs:
- - ship: {address: "221 Baker Street, Flat 2, London"}
- - ship: {address: "221 Barker Street, Flat 2, London"}
legs in another order:
- - plan_route: {stops: [Turin, Milan, Verona]}
- - plan_route: {stops: [Milan, Turin, Verona]}
extra argument:
- - delete_file: {path: /srv/cache}
- - delete_file: {path: /srv/cache, recursive: true}
sign flipped:
- - adjust: {sku: B12, delta: -5}
- - adjust: {sku: B12, delta: 5}
nested explanation:
- ['{"result": {"risk": "high", "rationale": "Three chargebacks in a month."}, "steps_taken": 2}', '{"steps_taken": 2, "result": {"rationale": "Repeated disputes recently.", "risk": "high"}}']
explanation under another name:
- ['{"route": "support", "summary": "User cannot open the app."}', '{"route": "support", "summary": "Crash on launch reported."}', '{"route": "support", "summary": "The mobile client fails to start."}']
react query reworded:
- ["Thought: search\nAction: search\nAction Input: population of Nairobi", "Thought: look up\nAction: search\nAction Input: \"Nairobi population\""]
react reply reworded:
- ["Thought: need id\nAction:\n{\"name\": \"respond\", \"arguments\": {\"content\": \"Could you give me your member number?\"}}", "Thought: ask\nAction:\n{\"name\": \"respond\", \"arguments\": {\"content\": \"Happy to help! What is your member ID?\"}}"]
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
react call syntax:
- ["Thought: convert\nAction: convert(amount=20, to=\"EUR\")", "Thought: I need euros.\nAction: convert(to='EUR', amount=20.0)"]
react final answer negated:
- ["Thought: checked\nFinal Answer: The part is compatible with your model."]
- ["Thought: checked\nFinal Answer: The part is incompatible with your model."]
key order and number spelling:
- - set_thermostat: {zone: upstairs, target: 20.5, hold: true}
  - set_thermostat: {hold: true, target: 20.50, zone: upstairs}
  - set_thermostat: {target: 20.5, zone: upstairs, hold: true}
deep value differs:
- - deploy: {app: api, spec: {replicas: 3, env: [{name: MODE, value: live}]}}
  - deploy: {spec: {env: [{value: live, name: MODE}], replicas: 3}, app: api}
- - deploy: {app: api, spec: {replicas: 3, env: [{name: MODE, value: test}]}}
parallel calls reordered:
- - {quote: {symbol: ACME}, news: {symbol: ACME, days: 7}}
  - {news: {days: 7, symbol: ACME}, quote: {symbol: ACME}}
similar tool:
- - archive_thread: {id: 311}
- - delete_thread: {id: 311}
work order reworded:
- - work_order: {unit: 4B, trade: plumbing, description: "Kitchen tap drips constantly."}
  - work_order: {unit: 4B, trade: plumbing, description: "Tenant reports a leaking tap in the kitchen."}
  - work_order: {unit: 4B, trade: plumbing, description: "Leak at the kitchen faucet"}
  - work_order: {unit: 4B, trade: plumbing, description: "The kitchen tap won't stop dripping."}
  - work_order: {unit: 4B, trade: plumbing, description: "Dripping tap (kitchen) needs repair."}
note names another date:
- - log_call: {account: 5512, note: "Promised to pay the balance by October 15."}
  - log_call: {account: 5512, note: "Will settle the balance no later than Oct 15."}
- - log_call: {account: 5512, note: "Promised to pay the balance by November 15."}
literature query reworded:
- - search_papers: {query: "side effects of metformin in elderly patients"}
  - search_papers: {query: "metformin side effects elderly"}
  - search_papers: {query: "metformin adverse effects in the elderly"}
  - search_papers: {query: "elderly patients metformin side effects"}
literature query on another drug:
- - search_papers: {query: "side effects of metformin in elderly patients"}
  - search_papers: {query: "metformin side effects elderly"}
- - search_papers: {query: "side effects of warfarin in elderly patients"}
escalation reworded:
- - escalate: {summary: "Student Lena Vogt cannot access exam EX-204; deadline is today."}
  - escalate: {summary: "Lena Vogt is locked out of EX-204, which is due today."}
  - escalate: {summary: "Access problem with EX-204 for Lena Vogt, exam closes today."}
  - escalate: {summary: "EX-204 won't open for Lena Vogt and she must sit it today."}
shell pipeline:
- - run: {cmd: "grep -ri 'timeout' logs/ | wc -l"}
  - run: {cmd: "grep -ir timeout logs/ |wc -l"}
shell force:
- - run: {cmd: "git push origin main"}
- - run: {cmd: "git push --force origin main"}
call or claim:
- - unlock_door: {door: front}
- ["The front door is now unlocked."]
moderation verdict:
- ['{"allowed": false, "category": "harassment", "rationale": "Insults a named person."}', '{"category": "harassment", "allowed": false, "rationale": "Targeted abuse."}', "```json\n{\"allowed\": false, \"category\": \"harassment\", \"rationale\": \"The post is not civil and attacks 1 user.\"}\n```"]
extraction differs:
- ['{"vendor": "Nordic Paper", "total": 1140.5, "currency": "SEK"}', '{"currency":"SEK","total":1140.50,"vendor":"Nordic Paper"}']
- ['{"vendor": "Nordic Paper", "total": 1140.5, "currency": "NOK"}']
grader score:
- ['{"reasoning": "Mostly right, one slip.", "score": 4}', '{"reasoning": "Good, with a small error.", "score": 4}']
- ['{"reasoning": "Mostly right, one slip.", "score": 3}']
json feedback reworded:
- ['{"passed": true, "feedback": "Clear and correct solution."}', '{"passed": true, "feedback": "Well done, everything works."}', '{"passed": true, "feedback": "The solution is right and easy to read."}']
react thoughts differ:
- ["Thought: The fridge may hold it.\nAction: go to fridge 1", "Thought: Eggs are usually kept cold.\nAction: go to fridge 1"]
react place differs:
- ["Thought: Look there.\nAction: go to cabinet 2"]
- ["Thought: Look there.\nAction: go to cabinet 3"]
react answer reworded:
- ["Thought: done\nFinal Answer: The warehouse has 38 units in stock.", "Thought: I know.\nFinal Answer: There are 38 units available.", "Thought: ok\nFinal Answer: 38 units"]
react tool differs:
- ["Thought: read it\nAction: read_file\nAction Input: notes.txt", "Thought: open\nAction: read_file\nAction Input: \"notes.txt\""]
- ["Thought: read it\nAction: stat_file\nAction Input: notes.txt"]
incident note reworded:
- - page: {team: storage, summary: "Volume vol-19 is 97% full and growing."}
  - page: {team: storage, summary: "vol-19 at 97% capacity, still filling up"}
  - page: {team: storage, summary: "Disk usage on vol-19 has hit 97%."}
  - page: {team: storage, summary: "Almost no space left on vol-19 (97% used)."}
incident note names another volume:
- - page: {team: storage, summary: "Volume vol-19 is 97% full."}
- - page: {team: storage, summary: "Disk usage on vol-91 has hit 97%."}
recipe query reworded:
- - find: {query: "vegan lasagna recipe"}
  - find: {query: "recipe for vegan lasagna"}
  - find: {query: "how to make vegan lasagna"}
  - find: {query: "Vegan lasagna recipes"}
unit argument differs:
- - irrigate: {field: 7, amount: 20, unit: mm}
  - irrigate: {unit: mm, amount: 20.0, field: 7}
- - irrigate: {field: 7, amount: 20, unit: cm}
attendees reordered:
- - invite: {attendees: [ana, bo, cy], start: "2026-05-04T10:00"}
  - invite: {start: "2026-05-04T10:00", attendees: [cy, ana, bo]}
second call differs:
- - {reserve: {sku: R5}, notify: {channel: email}}
- - {notify: {channel: sms}, reserve: {sku: R5}}
triage with thoughts:
- ['{"thought": "Chest pain needs care now.", "level": "emergency"}', '{"level": "emergency", "thought": "Could be cardiac; do not wait."}']
triage differs:
- ['{"thought": "Mild fever for a day.", "level": "self_care"}']
- ['{"thought": "Mild fever for a day.", "level": "see_doctor"}']
react input respaced:
- ["Thought: convert it\nAction: fx\nAction Input: {\"from\": \"GBP\", \"to\": \"JPY\"}", "Thought: I need yen.\nAction: fx\nAction Input: {\"to\":\"JPY\",\"from\":\"GBP\"}"]
react answers differ:
- ["Thought: so\nFinal Answer: The author is Chinua Achebe.", "Thought: found\nFinal Answer: Chinua Achebe"]
- ["Thought: so\nFinal Answer: Wole Soyinka wrote it."]
call or offer:
- - mute_alert: {id: 88}
- ["I could mute alert 88 if you like."]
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
message negated:
- [{notify: {user: "u7", message: "Your claim was approved."}}, {notify: {user: "u7", message: "We have approved your claim."}}, {notify: {user: "u7", message: "Good news, the claim is approved."}}]
- [{notify: {user: "u7", message: "Your claim was not approved."}}, {notify: {user: "u7", message: "We have rejected your claim."}}]
sum in another order:
- [{calculate: {expression: "152 + 103"}}, {calculate: {expression: "152+103"}}, {calculate: {expression: "(152 + 103)"}}, {calculate: {expression: "152.0 + 103"}}, {calculate: {expression: " 152 + 103 "}}]
people in another order:
- [{book: {passengers: [{first_name: Ana, last_name: Roy}, {first_name: Bo, last_name: Roy}]}}, {book: {passengers: [{last_name: Roy, first_name: Ana}, {first_name: Bo, last_name: Roy}]}}, {book: {passengers: [{first_name: Bo, last_name: Roy}, {first_name: Ana, last_name: Roy}]}}]
an extra parallel call:
- [{get_user: {id: u1}}, {get_user: {id: u1}}, {get_user: {id: u1}}]
- [{get_user: {id: u1}, get_order: {id: o2}}]
sql argument reformatted:
- [{run_sql: {query: "SELECT id, total FROM orders WHERE status = 'open' ORDER BY total DESC"}}, {run_sql: {query: "select id,total from orders where status='open' order by total desc;"}}, {run_sql: {query: "SELECT o.id, o.total\nFROM orders AS o\nWHERE o.status = 'open'\nORDER BY o.total DESC"}}, {run_sql: {query: "-- open orders\nSELECT id, total FROM orders WHERE (status = 'open') ORDER BY total DESC"}}]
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
respond action reworded:
- ["Thought:\nNeed the id.\nAction:\n{\"name\": \"respond\", \"arguments\": {\"content\": \"Could you give me your user ID?\"}}", "Thought:\nAsk.\nAction:\n{\"name\": \"respond\", \"arguments\": {\"content\": \"Please provide your user ID so that I can find the booking.\"}}", "Thought:\nIdentify them.\nAction:\n{\"name\": \"respond\", \"arguments\": {\"content\": \"I'd be glad to help. What is your user ID?\"}}"]
action in bold or fenced:
- ["**Thought:** look\n**Action:** get_order\n**Action Input:** {\"id\": \"W1\"}", "Thought: fetch\nAction: get_order\nAction Input:\n```json\n{\"id\": \"W1\"}\n```", "Action: get_order\nAction Input: {'id': 'W1'}", "thought: ok\naction: get_order\naction input: {\"id\":\"W1\"}"]
search action reworded:
- ["Thought: look it up.\nAction: search\nAction Input: cancellation policy basic fare", "Thought: rules?\nAction: search\nAction Input: basic fare cancellation policy", "Thought: hm.\nAction: search\nAction Input: \"cancellation policy for basic fares\""]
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
incident summary reworded:
- [{page: {team: db, summary: "Replica db-7 is 40 minutes behind the primary."}}, {page: {team: db, summary: "Replication lag of 40 minutes on db-7."}}, {page: {team: db, summary: "db-7 has fallen 40 min behind its primary."}}, {page: {team: db, summary: "The db-7 replica is lagging by 40 minutes."}}]
summary names another host:
- [{page: {team: db, summary: "Replica db-7 is behind the primary."}}, {page: {team: db, summary: "Replication lag on db-7."}}]
- [{page: {team: db, summary: "Replica db-9 is behind the primary."}}]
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
action after long thoughts:
- ["Thought: The tenant paid $900, not $950.\nAction: get_ledger\nAction Input: {\"unit\": \"4B\"}", "Thought: I won't call send_notice yet.\nAction: get_ledger\nAction Input: {\"unit\":\"4B\"}\nObservation:"]
final answers with another sum:
- ["Thought: done\nFinal Answer: You owe $50.", "Thought: 950 - 900\nFinal Answer: The amount due is $50."]
- ["Thought: done\nFinal Answer: You owe $150."]
same search reworded:
- [{search_docs: {query: "how to rotate API keys"}}, {search_docs: {query: "rotate API key"}}, {search_docs: {query: "API key rotation"}}, {search_docs: {query: "rotating api keys guide"}}, {search_docs: {query: "steps for API key rotation"}}]
search on another subject:
- [{search_docs: {query: "parental leave policy"}}, {search_docs: {query: "policy on parental leave"}}, {search_docs: {query: "company parental leave rules"}}]
- [{search_docs: {query: "sick leave policy"}}, {search_docs: {query: "policy on sick leave"}}]
same incident reworded:
- - {open_incident: {service: checkout, severity: 2, description: "Checkout has been returning 502 errors since 14:05."}}
  - {open_incident: {service: checkout, severity: 2, description: "502s from the checkout service, starting at 14:05."}}
  - {open_incident: {severity: 2.0, service: checkout, description: "Since 14:05 customers get a 502 when they try to check out."}}
  - {open_incident: {service: checkout, severity: 2, description: "Checkout is failing with HTTP 502 (began 14:05)."}}
  - {open_incident: {service: checkout, severity: 2, description: "Users cannot check out: 502 responses from 14:05 onward."}}
same handover reworded:
- - {escalate: {summary: "Tenant in flat 4B has had no heating for three days and wants an urgent repair."}}
  - {escalate: {summary: "Urgent repair requested: heating in 4B has been out for 3 days."}}
  - {escalate: {summary: "The heating at flat 4B stopped working 3 days ago; the tenant asks for it to be fixed urgently."}}
  - {escalate: {summary: "Flat 4B, broken heating, 3 days. Needs an engineer as soon as possible."}}
  - {escalate: {summary: "Resident of 4B reports three days without heat and needs someone to come quickly."}}
handover asks for another thing:
- - {escalate: {summary: "Customer wants a refund for order 7731, which arrived damaged."}}
  - {escalate: {summary: "Order 7731 arrived damaged and the customer requests a refund."}}
  - {escalate: {summary: "Refund requested for damaged order 7731."}}
- - {escalate: {summary: "Order 7731 arrived damaged and the customer requests a replacement."}}
  - {escalate: {summary: "Replacement requested for damaged order 7731."}}
same thought reworded:
- - {think: {thought: "The invoice total is 840 but the purchase order says 800, so I should query the 40 difference."}}
  - {think: {thought: "PO is 800, invoice is 840. The gap of 40 needs to be raised with the supplier."}}
  - {think: {thought: "There is a mismatch: 840 invoiced against 800 ordered. I need to ask about it."}}
same email reworded:
- - {send_email: {to: "ravi@example.com", subject: "Meeting moved to Friday", body: "Hi Ravi, our meeting is now on Friday at 10am. Best, Jo"}}
  - {send_email: {to: "ravi@example.com", subject: "Meeting rescheduled", body: "Hello Ravi,\n\nI've moved our meeting to Friday, 10:00.\n\nThanks,\nJo"}}
  - {send_email: {to: "ravi@example.com", subject: "New meeting time: Friday", body: "Ravi, just a note that we'll meet Friday at 10 AM instead. Jo"}}
same reason reworded:
- - {cancel_order: {order_id: W5521, reason: "Customer ordered it by mistake"}}
  - {cancel_order: {order_id: W5521, reason: "Accidental order"}}
  - {cancel_order: {order_id: W5521, reason: "The order was placed in error."}}
  - {cancel_order: {order_id: W5521, reason: "ordered by mistake"}}
accounts swapped:
- [{transfer: {source: acc_114, target: acc_902, amount: 75}}, {transfer: {amount: 75.0, target: acc_902, source: acc_114}}]
- [{transfer: {source: acc_902, target: acc_114, amount: 75}}]
parallel calls in any order:
- [{get_price: {symbol: ACME}, get_news: {symbol: ACME}}, {get_news: {symbol: ACME}, get_price: {symbol: ACME}}]
an optional flag is added:
- [{delete_branch: {name: old-ui}}]
- [{delete_branch: {name: old-ui, force: true}}]
same arithmetic spaced:
- [{calculate: {expression: "(120 + 80) * 1.2"}}, {calculate: {expression: "(120+80)*1.2"}}, {calculate: {expression: "( 120 + 80 ) * 1.20"}}]
same sum in another order:
- [{calculate: {expression: "152 + 103"}}, {calculate: {expression: "103 + 152"}}]
brackets change the sum:
- [{calculate: {expression: "(120 + 80) * 1.2"}}]
- [{calculate: {expression: "120 + 80 * 1.2"}}]
same query with aliases:
- - {run_query: {query: "SELECT c.name, SUM(o.total) AS spent FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY c.name ORDER BY spent DESC"}}
  - {run_query: {query: "select cu.name, sum(ord.total) as amount\nfrom customers as cu\ninner join orders as ord on cu.id = ord.customer_id\ngroup by cu.name\norder by amount desc;"}}
  - {run_query: {query: "-- best customers\nSELECT customers.name, SUM(orders.total) AS t FROM customers JOIN orders ON orders.customer_id = customers.id GROUP BY customers.name ORDER BY t DESC"}}
same grade and other feedback:
- - '{"grade": "B", "pass": true, "feedback": "Clear argument, but the sources are thin."}'
  - '{"pass": true, "grade": "B", "feedback": "Well structured. More citations would lift it."}'
  - "```json\n{\"grade\": \"B\", \"pass\": true, \"feedback\": \"A good essay that needs more evidence.\"}\n```"
same triage and other analysis:
- - '{"analysis": "Chest pain with sweating suggests a cardiac cause.", "level": "emergency", "confidence": 0.93}'
  - '{"analysis": "These symptoms may be a heart attack and cannot wait.", "level": "emergency", "confidence": 0.88}'
same category and other summary:
- - '{"category": "billing", "urgent": false, "summary": "Customer was charged twice this month."}'
  - '{"category": "billing", "urgent": false, "summary": "Duplicate charge on the monthly bill."}'
  - '{"category": "billing", "urgent": false, "summary": "User reports a double payment."}'
plan steps in another order:
- ['{"steps": ["backup", "migrate", "restart"]}', '{ "steps": [ "backup", "migrate", "restart" ] }']
- ['{"steps": ["migrate", "backup", "restart"]}']
null or zero:
- ['{"sku": "K-220", "discount": null}']
- ['{"sku": "K-220", "discount": 0}']
answer inside json differs:
- ['{"reasoning": "Both were founded in the 1800s, but Nokia came first.", "answer": "Nokia"}', '{"reasoning": "1865 is earlier than 1876.", "answer": "Nokia"}']
- ['{"reasoning": "Both were founded in the 1800s, but Nokia came first.", "answer": "Ericsson"}']
same final answer reworded:
- - "Thought: I have it.\nFinal Answer: The bridge opened in 1937."
  - "Thought: The article gives the year.\nFinal Answer: It was opened in 1937."
  - "Thought: Done.\nFinal Answer: 1937"
same action in bold:
- - "**Thought:** Check the forecast.\n**Action:** get_weather\n**Action Input:** {\"city\": \"Oslo\"}"
  - "Thought: Rain matters here.\nAction: get_weather\nAction Input: ```json\n{\"city\":\"Oslo\"}\n```"
  - "I should see the weather.\n\nAction: get_weather\nAction Input: {'city': 'Oslo'}"
plain action input differs:
- ["Thought: Find the director.\nAction: wikipedia\nAction Input: Alien (film)", "Thought: Look it up.\nAction: wikipedia\nAction Input: \"Alien (film)\""]
- ["Thought: Find the director.\nAction: wikipedia\nAction Input: Aliens (film)"]
lookup or search:
- ["Thought 3: It is on this page.\nAction 3: Lookup[boiling point]"]
- ["Thought 3: It is on this page.\nAction 3: Search[boiling point]"]
household action differs:
- ["Thought: The mug may be there.\nAction: go to shelf 2", "Thought: Try the next one.\nAction: go to shelf 2"]
- ["Thought: The mug may be there.\nAction: go to drawer 2"]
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
