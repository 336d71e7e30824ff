badflow 1
# A signature error stops the queue at a fence, and the request there is cancelled.
weight 2
needs signature
vary flags = signaled|fence, fence

a, b = pair qp_flags=sig_pipelining
k = create_mkey pd=a mkey_flags=indirect|signature
post_mkey a mkey=k $signature len=$signed_len
settle
include use_mkey
w = post a api=wr op=$one_sided flags=$flags
include traffic
settle
check_mkey k
cancel a w
modify_qp a state=rts
