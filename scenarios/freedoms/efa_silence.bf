badflow 1
# A peer that is silent gives a timeout, whether or not it has answered before.
needs efa, model
vary answered code = no 15, yes 13
vary cq = plain, ex

choose timeout_status=resp_timeout_err
near = create_cq via=$cq
a, b = pair cq=near
when answered=yes: post a op=write
settle
modify_qp b state=reset
w = post a
settle
expect w status=resp_timeout_err vendor_err=$code
