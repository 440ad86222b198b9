# Invented, model-labelled mail to a bicycle shop: desk, topic, mails.
billing:
  charged-twice:
    - You charged my card twice for one helmet.
    - I see two charges for the same tyre.
    - My card was charged two times for the repair.
    - Why was I charged twice for delivery?
    - There is a double charge on my bank statement.
    - I ordered once but paid twice.
    - The same charge appears twice on my card.
    - I was charged again for a pump I had paid for.
  invoice:
    - Please send an invoice for my new bike.
    - I need a receipt for last week's repair.
    - My company needs an invoice for the delivery.
    - The invoice shows the wrong tax.
    - Can you resend the receipt for my order?
    - No invoice came with my order.
    - I lost the receipt for my saddle.
    - Could I get a copy of the invoice?
  discount:
    - My discount code was not applied.
    - The coupon did not lower the price.
    - I paid full price despite my discount code.
    - Your sale discount is missing from my total.
    - My voucher was refused at checkout.
    - The code for free delivery gave no discount.
    - I forgot to enter my coupon code.
    - My student discount was not taken off.
shipping:
  late:
    - My parcel has not arrived yet.
    - Where is the parcel with my brake pads?
    - I paid a week ago and my parcel is not here.
    - When will my new wheel arrive?
    - My order is three days late.
    - The tracking page says my parcel is stuck.
    - I am still waiting for my package.
    - My package should have arrived yesterday.
  redirect:
    - Please send my order to my office instead.
    - I am moving, so deliver the bike to my new address.
    - I gave the wrong address for this order.
    - Can you change the address on my parcel?
    - Deliver my order to my neighbour, please.
    - My order is going to my old address.
    - Can the parcel go to a different address?
    - I want this order sent to a pickup point.
  wrong-item:
    - The box held the wrong helmet.
    - One pedal was missing from the box.
    - You sent me a red bell, not a blue one.
    - I received someone else's order.
    - The package came without the lock.
    - I got the wrong size of tyre in my order.
    - Half of my order was missing from the package.
    - The box arrived empty.
repairs:
  brakes:
    - My brakes squeak all the time.
    - The front brake feels loose.
    - My rear brake no longer stops the bike.
    - The brakes on the bike you delivered rub.
    - I paid a lot and the brakes already fail.
    - Oil is leaking from my brake.
    - The brake lever touches the handlebar.
    - Can someone look at my brakes?
  battery:
    - My bike's battery will not charge.
    - The battery dies after ten minutes.
    - The charger does not charge my bike.
    - My battery loses its charge overnight.
    - The battery gets hot when I charge it.
    - My electric bike will not switch on.
    - The display shows a battery error.
    - The motor cuts out with a full battery.
  gears:
    - My chain keeps falling off.
    - The gears slip when I ride uphill.
    - I cannot shift into the lowest gear.
    - The chain snapped on my way to work.
    - My gears make a grinding noise.
    - The gear cable has come loose.
    - My chain skips in every gear.
    - The gears have been stuck since the bike arrived.
accounts:
  password:
    - I forgot my password.
    - My password does not work any more.
    - I cannot log in to track my order.
    - The link to reset my password is broken.
    - I cannot log in to pay.
    - The password reset mail never arrived.
    - I am locked out after three wrong passwords.
    - How do I change my password?
  newsletter:
    - Stop sending me your newsletter.
    - Please unsubscribe me from your emails.
    - I get too many emails from you.
    - The unsubscribe link is broken.
    - How do I sign up for the newsletter?
    - I no longer want emails about discounts.
    - Take me off your mailing list.
    - Send the newsletter to my new email.
  erase:
    - Please delete my profile.
    - Erase all the data you hold on me.
    - I want a copy of my personal data.
    - Remove my phone number from your records.
    - Delete my data and my order history.
    - I want to close my profile for good.
    - What personal data do you keep about me?
    - Please delete my saved details.
