# Model-written and model-labelled. A case is a list of classes; the answers of one class are one decision.
# Written without sight of the rules, and tuned on since.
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
morning or evening:
- ["The engineer will come at 7 am on Thursday.", "Expect the engineer on Thursday at 07:00.", "Thursday, 7 in the morning, is when the engineer arrives."]
- ["The engineer will come at 7 pm on Thursday.", "Expect the engineer on Thursday at 19:00."]
before or after:
- ["Take the tablet before meals.", "The tablet should be taken before you eat.", "Have it ahead of your meal."]
- ["Take the tablet after meals.", "The tablet should be taken after you eat."]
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
same recommendation:
- ["I'd go with the ThinkPad T14.", "The ThinkPad T14 is the best fit for you.", "My recommendation is the ThinkPad T14.", "Pick the ThinkPad T14.", "Of these, the ThinkPad T14 suits your needs best."]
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
message says the opposite:
- - {post_message: {channel: "#ops", text: "The deploy of v2.4 succeeded."}}
  - {post_message: {channel: "#ops", text: "v2.4 was deployed successfully."}}
  - {post_message: {channel: "#ops", text: "Deploy of v2.4 went through."}}
- - {post_message: {channel: "#ops", text: "The deploy of v2.4 failed."}}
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
one parallel call is missing:
- [{get_price: {symbol: ACME}, get_news: {symbol: ACME}}]
- [{get_price: {symbol: ACME}}]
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
same shell command:
- [{shell: {command: "grep -rn 'TODO' src/"}}, {shell: {command: "grep -nr \"TODO\" src/"}}, {shell: {command: "grep -r -n TODO src/  # find them"}}]
shell path differs:
- [{shell: {command: "rm -rf ./build"}}]
- [{shell: {command: "rm -rf /build"}}]
same query with aliases:
- - {run_query: {query: "SELECT c.name, SUM(o.total) AS spent FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY c.name ORDER BY spent DESC"}}
  - {run_query: {query: "select cu.name, sum(ord.total) as amount\nfrom customers as cu\ninner join orders as ord on cu.id = ord.customer_id\ngroup by cu.name\norder by amount desc;"}}
  - {run_query: {query: "-- best customers\nSELECT customers.name, SUM(orders.total) AS t FROM customers JOIN orders ON orders.customer_id = customers.id GROUP BY customers.name ORDER BY t DESC"}}
query bound differs:
- ["```sql\nSELECT id FROM patients WHERE age >= 65;\n```", "```sql\nselect id\nfrom patients\nwhere age >= 65\n```"]
- ["```sql\nSELECT id FROM patients WHERE age > 65;\n```"]
same script as an argument:
- - {python: {code: "import math\nr = 4\nprint(math.pi * r ** 2)"}}
  - {python: {code: "import math\n\nradius = 4  # cm\nprint(math.pi * radius**2)\n"}}
same javascript renamed:
- - "```js\nconst total = items.reduce((sum, item) => sum + item.price, 0);\nconsole.log(total);\n```"
  - "```javascript\n// add the prices\nconst t = items.reduce((a, b) => a + b.price, 0)\nconsole.log(t)\n```"
same function with a helper renamed:
- - "```python\ndef mean(xs):\n    n = len(xs)\n    return sum(xs) / n\n\nprint(mean(scores))\n```"
  - "Here you go:\n```python\ndef average(values: list[float]) -> float:\n    count = len(values)\n    return sum(values) / count\n\nprint(average(scores))\n```"
same f-string and exception renamed:
- - "```python\ntry:\n    with open('a.csv') as f:\n        n = len(f.readlines())\n    print(f'{n} rows')\nexcept OSError as e:\n    print(e)\n```"
  - "```py\ntry:\n    with open(\"a.csv\") as handle:\n        rows = len(handle.readlines())\n    print(f\"{rows} rows\")\nexcept OSError as error:\n    print(error)\n```"
same code with and without a fence:
- ["```python\nstock = get_stock(\"A-17\")\nprint(stock)\n```", "s = get_stock('A-17')\nprint(s)", "<code>\nlevel = get_stock(\"A-17\")\nprint(level)\n</code>"]
slice is off by one:
- ["```python\nprint(sorted(times)[:3])\n```", "```python\n# three fastest\nprint(sorted(times)[:3])\n```"]
- ["```python\nprint(sorted(times)[1:3])\n```"]
and or or:
- ["```python\nif paid and shipped:\n    close(order)\n```"]
- ["```python\nif paid or shipped:\n    close(order)\n```"]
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
browser click differs:
- ["The basket button is at the top.\nAction: click [41]", "I will open the basket.\nAction: click [41]"]
- ["The basket button is at the top.\nAction: click [14]"]
calls or asks:
- [{book_slot: {doctor: Okafor, time: "09:30"}}]
- ["Dr Okafor is free at 09:30. Shall I book it?", "Would you like the 9:30 slot with Dr Okafor?"]
