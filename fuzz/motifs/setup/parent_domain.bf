badflow 1
# A pair in a parent domain, which is then destroyed while in use.
weight 3
needs parent_domain
vary has_td td = no "", yes td=t
vary holds_cq cq_domain = no "", yes pd=p
vary busy = none, t, p

t = alloc_td
p = parent_domain $td
q = create_cq $cq_domain
a, b = pair pd=p cq=q $send_depth $recv_depth $scatter
include traffic
include pause
when busy!=none: destroy $busy
include traffic
