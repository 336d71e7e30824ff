badflow 1
# A change takes only what its mask names, and a request only what its opcode and address use.
needs model
vary call need = modify_qp rc, rereg_pd rereg_mr, rereg_access rereg_mr, rereg_range rereg_mr, \
  address infiniband, fetch_add atomic, dma_handle reg_mr_ex
needs $need
when call=dma_handle: needs mlx5

when call=address: a, b = pair type=ud
when call!=address: a, b = pair
other = alloc_pd side=peer
theirs = reg_mr pd=b
when call=modify_qp: modify_qp a state=err without=state with=rnr_timer rnr_timer=5 retry=1 mtu=256 psn=9 access=none
when call=modify_qp: query_qp a mask=0x1ffff9
when call=rereg_pd: rereg_mr theirs change=pd pd=b offset=128 len=8
when call=rereg_access: rereg_mr theirs change=access pd=other offset=128 len=8
when call=rereg_range: rereg_mr theirs change=translation pd=other len=2048
when call=dma_handle: hints = alloc_dmah cpu_id=0xffffff mem_type=invalid dmah_mask=ph
when call=dma_handle: reg_mr dmah=hints reg_mask=addr iova=1
when call=dma_handle: destroy hints
when call=address: h = create_ah pd=a grh=no traffic_class=0xff flow_label=0xfffff hop_limit=255 sgid_index=255
when call=address: post_recv b
when call=address: w = post a ah=h
when call=fetch_add: w = post a op=fetch_add swap=0xffffffffffffffff remote=theirs:0
when call!=address|fetch_add: w = post a op=write remote=theirs:0
settle
expect w status=success
