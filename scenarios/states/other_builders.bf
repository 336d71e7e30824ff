badflow 1
# Copies, mkey requests and hand-written WQEs obey the QP's state as sends do.
needs mkey, memcpy
vary work request = memcpy "post_memcpy a", mkey "post_mkey a mkey=key", raw "post a api=raw op=write"
vary state = init, rtr, rts, err

a, b = pair state=$state
key = create_mkey pd=a
w = $request
settle
when state=init|rtr: expect w result=refused completions=0
when state=rts: expect w status=success
when state=err: expect w status=wr_flush_err
