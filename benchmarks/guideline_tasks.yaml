# Invented and model-labelled. For each agent, guidelines' triggers, each with tasks that it should reach.
# The first two tasks are the guideline's sources. The rest are held out.
shop:
  The customer reports damaged goods and wants a refund:
    - My kettle arrived broken and I want my money back. Order 4411.
    - Hi, this is Maria Lopez. The lamp you sent is cracked, please refund it.
    - The box was crushed and the plates inside are broken. Can I get a refund?
    - I received a damaged chair yesterday and would like my money back.
    - Screen was shattered on arrival. Reimburse me, please.
    - The jacket came with a torn sleeve, so I'd like a refund for order 8812.
  The customer asks where a late parcel is:
    - Where is my parcel? It should have come on Monday.
    - Tracking for order 7731 has not moved in a week. When will it be delivered?
    - My delivery is late. Can you tell me where it is?
    - Still waiting for the headphones I bought two weeks ago.
    - Could you track my parcel for me? The number is ZX4410.
    - When will order 2290 be delivered? It is three days late.
  The customer wants to change the shipping address of an order:
    - I moved house. Please send order 1182 to my new address.
    - Can I change the shipping address? I typed the wrong street.
    - The address on my order is wrong, it should be flat 4.
    - Please ship it to my office instead of my home.
    - I need to update where my purchase gets sent.
    - Change the delivery address for order 9034 to 12 Elm Road.
  The customer cannot log in to their account:
    - I forgot my password and the reset email never comes.
    - My account is locked and I can't log in.
    - The site says my password is wrong, but it isn't.
    - Can't sign in since yesterday, it keeps rejecting me.
    - How do I reset the password on my account?
    - I lost my phone and can't get the code to log in.
  The customer was charged twice or the wrong amount:
    - You charged my card twice for order 5521.
    - The price was 30 but I was charged 45.
    - I see a duplicate charge on my card statement.
    - Why was I billed two times for one purchase?
    - The amount taken from my bank is more than the price shown.
    - I was charged for shipping although it was meant to be free.
  The customer wants to cancel a subscription:
    - Please cancel my monthly subscription.
    - I don't want my membership to renew next month.
    - How do I stop the coffee subscription?
    - End my membership today, I no longer use it.
    - Cancel the premium plan before it renews.
    - I want to opt out of the recurring boxes.
developer:
  A test fails only some of the time:
    - test_checkout is flaky in CI, it fails about one run in ten.
    - Find out why the login tests fail intermittently.
    - The integration tests pass locally but randomly fail in CI.
    - Fix the flaky websocket test.
    - Our suite goes red now and then with a timeout, and a rerun is green.
    - One test sometimes fails when run in parallel.
  A database schema must be migrated:
    - Add a nullable column for the phone number to the users table, with a migration.
    - Write a migration that renames the orders table.
    - We need to drop the legacy column from the invoices table.
    - Migrate the database schema to use UUID keys.
    - Split the name field in Postgres into two, and backfill.
    - Create a migration adding an index to the events table.
  A dependency must be upgraded:
    - Upgrade React to version 19 and fix what breaks.
    - Bump the requests dependency to the latest version.
    - Update all dependencies that have security advisories.
    - Move us to the newest release of Django.
    - Upgrade the lodash package.
    - Our numpy version is old. Bump it.
  An endpoint or page is slow:
    - The search endpoint takes four seconds. Make it faster.
    - Profile the dashboard page, it loads slowly.
    - The reports page is slow for large customers.
    - Latency of the orders API has doubled. Speed it up.
    - Make the export endpoint faster.
    - Users complain that the home page takes ages to load.
  Documentation must be written or corrected:
    - Write a README section on how to install the tool.
    - The API documentation is out of date. Correct it.
    - Document the new configuration options in the README.
    - Add docstrings to the public functions.
    - Write a getting started guide for new contributors.
    - Fix the typos in the documentation.
  A release must be deployed or rolled back:
    - Deploy the main branch to production.
    - Roll back last night's release, it broke checkout.
    - Ship version 2.4 to staging and then production.
    - Revert the latest deployment.
    - Cut a release and deploy it.
    - Production is down after the rollout. Go back to the previous build.
