"""The whole flow on one machine.

`agent` answers the tickets of `shop`, in a process of its own. `provider` serves `model`, which is simulated.
`story` plays the scenes, and `tables` prints what the processor found.
"""
