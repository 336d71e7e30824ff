badflow 1
# A QP that is made only to configure mkeys has room for as many configurations as it says.
needs mkey
vary ops builder layout = mkey_configure configure list, mr_list legacy list, mr_interleaved legacy interleaved
vary depth = 1, 4

a, b = pair scatter=off
c, d = pair ops=$ops max_send_wr=$depth max_inline=64
repeat d.max_send_wr
  key = create_mkey pd=d
  setup = post_mkey d mkey=key builder=$builder layout=$layout sges=2
end
settle
w = post a op=write remote=key:0
settle
expect setup status=success
expect w status=success data=w
