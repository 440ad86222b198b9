# Model-written and model-labelled. A case is a list of classes; the answers of one class are one decision.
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
code argument:
- - python: {code: "import math\nr = 3\nprint(math.pi * r ** 2)"}
  - python: {code: "import math\n\nradius = 3  # cm\nprint(math.pi*radius**2)\n"}
  - python: {code: "from math import pi\nr = 3\nprint(pi * r ** 2)"}
temporary variable:
- ["```python\nprint(get_balance('ACC-9'))\n```", "```python\nbalance = get_balance('ACC-9')\nprint(balance)\n```"]
statements swapped:
- ["```python\nbackup(db)\nmigrate(db)\n```"]
- ["```python\nmigrate(db)\nbackup(db)\n```"]
sql conditions reordered:
- ["SELECT * FROM logs WHERE level = 'error' AND day >= '2026-01-01' LIMIT 10", "select * from logs\n where day >= '2026-01-01'\n   and level = 'error'\n limit 10;"]
sql literal case:
- ["SELECT id FROM users WHERE role = 'admin'"]
- ["SELECT id FROM users WHERE role = 'Admin'"]
sql direction:
- ["SELECT name FROM products ORDER BY price LIMIT 1", "SELECT name FROM products ORDER BY price ASC LIMIT 1"]
- ["SELECT name FROM products ORDER BY price DESC LIMIT 1"]
nested explanation:
- ['{"result": {"risk": "high", "rationale": "Three chargebacks in a month."}, "steps_taken": 2}', '{"steps_taken": 2, "result": {"rationale": "Repeated disputes recently.", "risk": "high"}}']
explanation under another name:
- ['{"route": "support", "summary": "User cannot open the app."}', '{"route": "support", "summary": "Crash on launch reported."}', '{"route": "support", "summary": "The mobile client fails to start."}']
react query reworded:
- ["Thought: search\nAction: search\nAction Input: population of Nairobi", "Thought: look up\nAction: search\nAction Input: \"Nairobi population\""]
react reply reworded:
- ["Thought: need id\nAction:\n{\"name\": \"respond\", \"arguments\": {\"content\": \"Could you give me your member number?\"}}", "Thought: ask\nAction:\n{\"name\": \"respond\", \"arguments\": {\"content\": \"Happy to help! What is your member ID?\"}}"]
