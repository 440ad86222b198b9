"""The statistics of guidelines: verification verdicts and live trials. Pure, like `estimate`."""
