# Model-written and model-labelled. A case is a list of classes; the answers of one class are one decision.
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
python generator renamed:
- ["```python\nlate = sum(1 for t in tasks if t.due < now)\nreport(late)\n```", "Counting overdue tasks.\n```python\nn = sum(1 for task in tasks if task.due < now)\n\nreport(n)  # send\n```"]
python branch swapped:
- ["```python\nif ok:\n    commit()\nelse:\n    abort()\n```"]
- ["```python\nif ok:\n    abort()\nelse:\n    commit()\n```"]
sql having reformatted:
- ["SELECT city FROM shops GROUP BY city HAVING COUNT(*) > 2", "```sql\n-- busy cities\nselect s.city from shops as s group by s.city having count(*)>2\n```"]
sql table differs:
- ["TRUNCATE TABLE staging_events"]
- ["TRUNCATE TABLE events"]
react input respaced:
- ["Thought: convert it\nAction: fx\nAction Input: {\"from\": \"GBP\", \"to\": \"JPY\"}", "Thought: I need yen.\nAction: fx\nAction Input: {\"to\":\"JPY\",\"from\":\"GBP\"}"]
react answers differ:
- ["Thought: so\nFinal Answer: The author is Chinua Achebe.", "Thought: found\nFinal Answer: Chinua Achebe"]
- ["Thought: so\nFinal Answer: Wole Soyinka wrote it."]
call or offer:
- - mute_alert: {id: 88}
- ["I could mute alert 88 if you like."]
