badflow 1
# A device without atomics fails a hand-written one at the requester, and its peer goes on.
needs virtual, devx

choose lacks=atomic
open_device
a, b = pair type=devx
w = post a api=raw op=fetch_add
settle
expect w status=loc_qp_op_err
expect b state=rts
