badflow 1
# A creation that fails at any of its steps leaves nothing behind, and the next one works.
needs model
vary object need create = mr "" "reg_mr pd=domain", cq "" create_cq, qp "" "create_qp pd=domain cq=queue", \
  srq srq "create_srq pd=domain", ah ud "create_ah pd=domain", \
  mkey signature "create_mkey pd=domain mkey_flags=indirect|signature", \
  memcpy memcpy "create_qp pd=domain cq=queue ops=memcpy"
vary what = command, alloc, mmap
vary nth = 1..5
omit what=mmap object!=cq|qp
omit what!=alloc nth=5
omit object=mr|ah nth!=1|2
needs $need
when what=mmap: needs efa

domain = alloc_pd
queue = create_cq cqe=32
choose fail_$what=$nth
$create
choose fail_$what=0
second = $create
expect second result=ok
