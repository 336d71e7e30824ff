badflow 1
# A send queue that is made for one builder alone holds as many of its requests as it says.
needs mlx5, model
vary type = rc, xrc, dc
vary op need = cmp_swap atomic, fetch_add atomic, write_imm write, local_inv mw2, bind_mw mw2
needs $need

a, b = pair type=$type ops=$op max_send_wr=4 max_recv_wr=32 max_send_sge=2 max_inline=0
memory = reg_mr pd=a
repeat a.max_send_wr
  when op=local_inv|bind_mw: window = alloc_mw pd=a
  when op=write_imm: post_recv b
  when op=write_imm: w = post a api=wr op=$op sges=2
  when op=cmp_swap|fetch_add: w = post a api=wr op=$op
  when op=local_inv: w = post a api=wr op=$op invalidate=window.rkey
  when op=bind_mw: w = post_bind a api=wr mw=window mr=memory
end
settle
expect w result=ok
when op!=local_inv: expect w status=success
