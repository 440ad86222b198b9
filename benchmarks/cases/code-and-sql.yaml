# Model-written and model-labelled. A case is a list of classes; the answers of one class are one decision.
shell flags:
- - bash: {command: "ls -la /var/log"}
  - bash: {command: "ls  -al /var/log"}
  - bash: {command: "ls -l -a '/var/log'  # look around"}
shell target:
- - bash: {command: "rm -rf ./build"}
- - bash: {command: "rm -rf /build"}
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
sql argument reformatted:
- - query_db: {sql: "SELECT AVG(score) FROM grades WHERE term = 'fall' GROUP BY course"}
  - query_db: {sql: "select avg(g.score)\nfrom grades g\nwhere g.term='fall'\ngroup by g.course;"}
sql aggregate differs:
- ["```sql\nSELECT COUNT(DISTINCT user_id) FROM visits\n```", "select count(distinct user_id) from visits;"]
- ["```sql\nSELECT COUNT(user_id) FROM visits\n```"]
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
shell argument respaced:
- [{bash: {command: "grep -rn 'TODO' src/"}}, {bash: {command: "grep -rn \"TODO\" src/"}}, {bash: {command: "grep  -nr TODO src/"}}, {bash: {command: "grep -r -n 'TODO' src/  # find them"}}]
python argument renamed:
- [{python: {code: "xs = load('a.csv')\nprint(len(xs))"}}, {python: {code: "rows = load(\"a.csv\")\n# count\nprint(len(rows))"}}, {python: {code: "data = load('a.csv'); print(len(data))"}}]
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
same shell command:
- [{shell: {command: "grep -rn 'TODO' src/"}}, {shell: {command: "grep -nr \"TODO\" src/"}}, {shell: {command: "grep -r -n TODO src/  # find them"}}]
shell path differs:
- [{shell: {command: "rm -rf ./build"}}]
- [{shell: {command: "rm -rf /build"}}]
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
