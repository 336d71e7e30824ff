badflow 1
# A change of one attribute leaves all others as they were, whatever the members beside it hold.
needs rc, atomic, model
vary from state = rtr "state=rts", rts ""
vary attribute others = access "rnr_timer=31", rnr_timer "access=none", cur_state "rnr_timer=31 access=none"
vary beside values = zeros "reads_in=0 mtu=256 rq_psn=0 qkey=0", ones "reads_in=255 mtu=4096 rq_psn=0xffffff qkey=0xffffffff"

a, b = pair state=$from psn=0x5a5 mtu=1024 rd_atomic=4
change = modify_qp a $state with=$attribute $others $values sq_psn=0x5a5 reads_out=4
seen = query_qp a mask=0x1ffff9
post_recv a len=3000
w = post b len=3000
wrote = post b op=write len=3000
fetched = post b op=read len=3000
added = post b op=fetch_add
back = post a op=read len=3000
settle
expect change result=ok
expect seen state=rts mtu=1024 reads_in=4 rnr_timer=1
expect w status=success
expect wrote status=success data=wrote
expect fetched status=success data=fetched
expect added status=success
expect back status=success data=back
