badflow 1
# A creation fails half-way, and the next one must work.
weight 5
needs virtual
vary object needs = cq "", srq srq, qp "", pair "", mkey mkey, mr "", ah ""

include fail_call
when object=cq: q = create_cq $cq_size $cq_kind
when object=srq: s = create_srq
when object=qp: c = create_qp type=$type
when object=pair: c, d = pair type=$type
when object=mkey: k = create_mkey mkey_flags=indirect|signature
when object=mr: m = reg_mr
when object=ah: h = create_ah
a, b = pair
include traffic
