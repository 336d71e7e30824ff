badflow 1
# A PD or a CQ that refuses to be destroyed must go on working.
weight 2
vary busy = p, q
vary then weight needs = traffic 2 "", memcpy 1 memcpy, mkey 1 mkey

p = alloc_pd
q = create_cq $cq_size $cq_kind
a, b = pair pd=p cq=q
when maybe=yes: include traffic
destroy $busy
when then=traffic: include traffic
when then=memcpy: post_memcpy a
when then=mkey: k = create_mkey pd=p
when then=mkey: include mkey_layout
when then=mkey: include use_mkey
