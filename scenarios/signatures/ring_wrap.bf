badflow 1
# A signature's configuration works wherever the end of the send queue cuts it.
needs signature
vary layout args = one "sge=stored:0:1040", five "sge=stored:0:8 sge=stored:8:8 sge=stored:16:8 sge=stored:24:8 sge=stored:32:1008"
vary before = 1..6

a, b = pair scatter=off max_send_wr=4
ring = init_obj b
stored = reg_mr pd=b len=1040
key = create_mkey pd=b max_entries=8 mkey_flags=indirect|signature
repeat ring.dvqp_sq_wqe_cnt-$before
  post b api=wr op=write len=8
  poll b
end
post_mkey b mkey=key $args mem_sig=t10dif_crc
settle
w = post a op=write len=1024 remote=key:0
settle
found = check_mkey key
expect w status=success
expect found error=none
