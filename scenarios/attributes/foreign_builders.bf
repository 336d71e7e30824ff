badflow 1
# A QP is not made with a builder that its transport lacks.
vary case need args = uc_read mlx5 "type=uc ops=read", uc_atomic mlx5 "type=uc ops=cmp_swap", \
  uc_memcpy memcpy "type=uc ops=memcpy", xrc_mkey mkey "type=xrc ops=mkey_configure", xrc_tso mlx5 "type=xrc ops=tso", \
  ud_write wr_api "type=ud ops=write", ud_inv mlx5 "type=ud ops=send_inv", ud_mkey mkey "type=ud ops=mr_list", \
  dc_mkey dc "type=dc ops=mr_interleaved", dc_tso dc "type=dc ops=tso", \
  efa_atomic efa "ops=fetch_add"
needs $need, !rxe

made = create_qp $args
expect made result=refused
