badflow 1
# A write or an atomic to a QP in ERR gets no answer, and changes nothing there.
needs rc, !iwarp
vary op need = write write, cmp_swap atomic, fetch_add atomic
vary peer = rts, err
needs $need

a, b = pair timeout=10 retry=2
theirs = reg_mr pd=b
when peer=err: modify_qp b state=err
w = post a op=$op len=8 remote=theirs:0
settle
when peer=rts: expect w status=success data=w
when peer=err: expect w status=retry_exc_err
when peer=err: expect_bytes theirs:0:8 unchanged=yes
