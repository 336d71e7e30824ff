badflow 1
# An mkey gives no access before it is configured, or after it is invalidated or destroyed.
needs mkey
vary phase = fresh, invalidated, remotely_invalidated, destroyed, reconfigured
vary use status = write rem_access_err, read rem_access_err, send loc_prot_err
vary builder = legacy, configure
omit phase=fresh builder=legacy
when phase=remotely_invalidated use=write builder=configure: mirrors test_mkey_remote_invalidate

a, b = pair scatter=off
memory = reg_mr pd=b
when phase!=remotely_invalidated: key = create_mkey pd=b
when phase=remotely_invalidated: key = create_mkey pd=b mkey_flags=indirect|remote_invalidate
expect key result=ok|eopnotsupp
when phase!=fresh: post_mkey b mkey=key builder=$builder sge=memory:0:64
settle
when phase=invalidated|reconfigured: post b api=wr op=local_inv invalidate=key.lkey
when phase=reconfigured: post_mkey b mkey=key builder=$builder sge=memory:128:64
when phase=remotely_invalidated: r = post_recv b
when phase=remotely_invalidated: post a op=send_inv invalidate=key.rkey
when phase=destroyed: destroy key
settle
when use!=send: w = post a op=$use len=16 remote=key:0
when use=send: post_recv a
when use=send: w = post b sge=key:0:16
settle
when phase=remotely_invalidated: expect r wc_flags=with_inv invalidate=key.rkey
when phase=reconfigured: expect w status=success
when phase!=reconfigured: expect w status=$status
expect_bytes memory:0:64 unchanged=yes
