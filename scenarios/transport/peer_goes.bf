badflow 1
# A connection whose peer is reset, fails or is destroyed reports it at the next request.
needs !iwarp
vary how action = reset "modify_qp b state=reset", error "modify_qp b state=err", destroyed "destroy b"
vary type = reliable, xrc, dc
vary op need = send "", read read
omit type=dc how!=destroyed
needs $need
when how=destroyed: needs exclusive

a, b = pair type=$type timeout=10 retry=2
post_recv b
first = post a
settle
$action
w = post a op=$op
settle
expect first status=success
when type=reliable: expect w status=retry_exc_err if=rc
expect w status=retry_exc_err|rem_inv_rd_req_err|rem_abort_err|resp_timeout_err
