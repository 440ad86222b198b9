"""The whole flow on one machine.

`agent` answers the tickets of `shop`, in a process of its own, which `traffic` hands one `shift` at a time.
`provider` serves `model`, which is simulated. `stage` sets these up. `incident`, with its `alert`, and
`story` play the scenes through the `narrator`, and `tables` prints what the processor found.
"""
