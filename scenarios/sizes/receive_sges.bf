badflow 1
# A receive may have up to max_recv_sge elements; one more is refused.
vary type = reliable, ud
vary cap = 1, 2, 3, dev.max_recv_sge
vary count sges = limit b.max_recv_sge, over b.max_recv_sge+1
vary len = 20, 512
omit count=over len=20
when type=reliable cap=1 count=over: mirrors test_rq_with_larger_sgl_bad_flow

a, b = pair type=$type max_recv_sge=$cap max_recv_wr=4
r = post_recv b len=$len+40 sges=$sges
when count=limit: w = post a len=$len
settle
when count=limit: expect r status=success data=w
when count=over: expect r result=einval
