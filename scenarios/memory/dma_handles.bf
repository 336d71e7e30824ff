badflow 1
# A DMA handle takes whole and sensible hints, and outlives the MRs that have it.
needs reg_mr_ex, mlx5, virtual
vary hints args = ph ph=3, placed "ph=1 cpu_id=0 mem_type=persistent", large_ph ph=4, \
  no_ph dmah_mask=none, only_cpu cpu_id=0, only_type mem_type=volatile, \
  bad_type "cpu_id=0 mem_type=invalid", bad_cpu "cpu_id=2^20 mem_type=volatile", unknown dmah_mask=ph|8

handle = alloc_dmah $args
when hints!=ph|placed: expect handle result=refused
when hints=ph|placed: a, b = pair
when hints=ph|placed: theirs = reg_mr pd=b dmah=handle
when hints=ph|placed: busy = destroy handle
when hints=ph|placed: w = post a op=write remote=theirs:0
when hints=ph|placed: settle
when hints=ph|placed: expect busy result=ebusy
when hints=ph|placed: expect w status=success data=w
