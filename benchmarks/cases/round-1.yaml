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
shell flags:
- - bash: {command: "ls -la /var/log"}
  - bash: {command: "ls  -al /var/log"}
  - bash: {command: "ls -l -a '/var/log'  # look around"}
shell target:
- - bash: {command: "rm -rf ./build"}
- - bash: {command: "rm -rf /build"}
sql aliases:
- - run: {query: "SELECT o.id, c.name FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.total > 100"}
  - run: {query: "select orders.id, customers.name\nfrom orders inner join customers on orders.customer_id = customers.id\nwhere orders.total > 100;"}
  - run: {query: "SELECT a.id, b.name FROM orders AS a JOIN customers AS b ON b.id = a.customer_id WHERE 100 < a.total -- big ones"}
sql join type:
- ["```sql\nSELECT c.name FROM customers c LEFT JOIN orders o ON o.cid = c.id\n```", "SELECT x.name FROM customers x LEFT OUTER JOIN orders y ON y.cid = x.id;"]
- ["```sql\nSELECT c.name FROM customers c JOIN orders o ON o.cid = c.id\n```"]
sql output names:
- ["SELECT dept, COUNT(*) AS n FROM staff GROUP BY dept ORDER BY n DESC", "Here you go:\n```sql\nselect dept, count(*) as headcount from staff group by dept order by headcount desc;\n```"]
javascript locals:
- ["```js\nconst total = items.reduce((a, b) => a + b.price, 0);\nconsole.log(total);\n```", "```javascript\n// sum\nconst sum = items.reduce((acc, it) => acc + it.price, 0)\nconsole.log(sum)\n```"]
python boundary:
- ["```python\nadults = [p for p in people if p.age >= 18]\n```", "```python\ngrown = [x for x in people if x.age >= 18]  # of age\n```"]
- ["```python\nadults = [p for p in people if p.age > 18]\n```"]
python with words around:
- ["I'll list the files.\n```python\nprint(apis.fs.list(path='/home'))\n```", "Let's see what is there:\n\n```python\nprint(apis.fs.list(path=\"/home\"))\n```\nThen I'll pick one.", "print(apis.fs.list(path='/home'))"]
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
