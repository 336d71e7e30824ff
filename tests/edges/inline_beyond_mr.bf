badflow 1
# Inline data needs no key, so all of it arrives, however short its MR is.
a, b = pair max_inline=189
mr1 = reg_mr len=1
post a op=write flags=signaled|inline sge=mr1:0:200:mr1.old_rkey
post b
