badflow 1
# An indirect mkey moves exactly the bytes of its pieces, and can then be invalidated.
needs mkey
vary layout = list, interleaved
vary builder = legacy, configure
when layout=list builder=legacy: mirrors test_mkey_list
when layout=list builder=configure: mirrors test_mkey_list_new_api
when layout=interleaved builder=legacy: mirrors test_mkey_interleaved
when layout=interleaved builder=configure: mirrors test_mkey_interleaved_new_api

a, b = pair scatter=off
near = reg_mr pd=a
far = reg_mr pd=b
source = create_mkey pd=a
sink = create_mkey pd=b
post_mkey a mkey=source builder=$builder layout=$layout sge=near:0:8 sge=near:64:8 skip=2 rounds=3
post_mkey b mkey=sink builder=$builder layout=$layout sge=far:0:8 sge=far:64:8 skip=2 rounds=3
settle
r = post_recv b sge=sink:0:sink.len
w = post a api=wr sge=source:0:source.len
settle
gone1 = post a api=wr op=local_inv invalidate=source.lkey
gone2 = post b api=wr op=local_inv invalidate=sink.lkey
settle
expect r status=success data=w
expect_bytes far:8:2 unchanged=yes
when layout=list: expect_bytes far:8:56 unchanged=yes
expect_bytes far:92:64 unchanged=yes
expect gone1 status=success
expect gone2 status=success
