# Model-written and model-labelled. A case is a list of classes; the answers of one class are one decision.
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
sql argument reformatted:
- - query_db: {sql: "SELECT AVG(score) FROM grades WHERE term = 'fall' GROUP BY course"}
  - query_db: {sql: "select avg(g.score)\nfrom grades g\nwhere g.term='fall'\ngroup by g.course;"}
sql aggregate differs:
- ["```sql\nSELECT COUNT(DISTINCT user_id) FROM visits\n```", "select count(distinct user_id) from visits;"]
- ["```sql\nSELECT COUNT(user_id) FROM visits\n```"]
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
python with and try renamed:
- ["```python\ntry:\n    with open('a.csv') as f:\n        rows = f.readlines()\nexcept OSError as e:\n    print(e)\n```", "```python\ntry:\n    with open(\"a.csv\") as handle:  # read\n        lines = handle.readlines()\nexcept OSError as err:\n    print(err)\n```"]
python off by one:
- ["```python\nfor page in range(1, 10):\n    fetch(page)\n```", "```python\nfor p in range(1, 10):\n    fetch(p)\n```"]
- ["```python\nfor page in range(1, 11):\n    fetch(page)\n```"]
python f-string renamed:
- ["```python\nn = count('open')\nprint(f'{n} open')\n```", "```python\nopen_count = count(\"open\")\nprint(f\"{open_count} open\")\n```"]
typescript operator:
- ["```ts\nconst ok = user.active && user.paid;\n```", "```ts\nconst allowed = user.active && user.paid // both\n```"]
- ["```ts\nconst ok = user.active || user.paid;\n```"]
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
