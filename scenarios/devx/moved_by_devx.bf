badflow 1
# A QP of verbs that DevX has taken to INIT, RTS or ERR takes requests as if verbs had.
needs devx, virtual
vary api = post_send, wr

a, b = pair state=reset peer_state=reset
devx_modify a state=init
devx_modify b state=init
r = post_recv b
modify_qp a state=rtr peer=b
modify_qp b state=rtr peer=a
devx_modify a state=rts
devx_modify b state=rts
w = post a api=$api
settle
devx_modify a state=err
late = post a api=$api
settle
expect r status=success data=w
expect late status=wr_flush_err
