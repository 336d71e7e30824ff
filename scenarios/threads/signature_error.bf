badflow 1
# A poll that meets a signature error finds its mkey, while another thread creates or destroys one.
needs signature
vary other action = create "create_mkey", destroy "destroy spare"
vary cq = plain, ex
vary order args = poll_first "", poll_last "schedule=2"

queue = create_cq via=$cq
a, b = pair scatter=off cq=queue
near = reg_mr pd=a len=516
key = create_mkey pd=a mkey_flags=indirect|signature
spare = create_mkey
post_mkey a mkey=key sge=near:0:516 mem_sig=crc32 check_mask=0xf0
settle
post a op=write sge=key:0:512
step
parallel $args
  poll queue
  $action
end
settle
found = check_mkey key
expect found error=bad_guard
