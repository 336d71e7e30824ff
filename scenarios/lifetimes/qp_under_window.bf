badflow 1
# The QP that bound a type 2 window either refuses to go, or leaves a window that no other QP can use.
needs mw2, exclusive
vary gone = no, yes

a, b = pair
c, d = pair
memory = reg_mr pd=b
window = alloc_mw pd=b mw_type=2
post_bind b mw=window mr=memory
settle
when gone=yes: removal = destroy b
when gone=no: w = post a op=write remote=window:0
when gone=yes: w = post c op=write remote=window:0
settle
freed = destroy window
when gone=no: expect w status=success data=w
when gone=yes: expect removal result=ok|ebusy
when gone=yes: expect w status=rem_access_err unchanged=yes
expect freed result=ok
