badflow 1
# On each transport, binds and invalidations work at each place in the ring, and fence what follows.
needs mlx5, mw2
vary type = rc, uc
vary api = post_send, wr
vary cq = plain, ex
vary revoke = local_inv, send_inv

far = create_cq via=$cq side=peer
a, b = pair type=$type peer_cq=far max_send_wr=4
memory = reg_mr pd=b
window = alloc_mw pd=b
repeat 16
  bound = post_bind b api=$api mw=window mr=memory offset=i*8 len=128
  post b api=$api op=write len=8
  settle query=no
  w = post a api=$api op=write remote=window:0
  settle query=no
  when revoke=local_inv: gone = post b api=$api op=local_inv invalidate=window.rkey
  when revoke=local_inv: post b api=$api op=write len=8
  when revoke=send_inv: gone = post_recv b
  when revoke=send_inv: post a api=$api op=send_inv invalidate=window.rkey
  when revoke=send_inv: post b api=$api op=write len=8
  settle query=no
  expect w status=success data=w
end
expect bound status=success opcode=bind_mw
expect gone status=success
when revoke=local_inv: expect gone opcode=local_inv
when revoke=send_inv: expect gone wc_flags=with_inv
