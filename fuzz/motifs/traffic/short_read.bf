badflow 1
# A read that is short enough to be scattered to its CQE.
weight 4
needs read
vary has_sges sges = no "", yes sges=2

a, b = pair
post a api=$api op=read len=$short_len $sges
include pause
