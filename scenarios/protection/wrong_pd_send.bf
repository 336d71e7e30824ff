badflow 1
# A send whose lkey belongs to another PD fails locally.
a, b = pair
settle
expect a state=rts
