badflow 1
# A call that is given a bit or a type which no header defines fails, and leaves nothing behind.
vary call need line = qp "" "create_qp", cq cq_ex "create_cq", xrc_srq xrc "create_srq xrcd=domain", \
  xrcd xrc open_xrcd, open_qp xrc "open_qp target", modify_cq "" "modify_cq a", \
  rate "" "modify_qp_rate_limit a", ece "" "set_ece a"
vary member = comp_mask, flags, ops, type, dv_mask, dv_flags, dv_ops, dv_type, reserved, tail
omit call!=qp|cq|xrc_srq member!=comp_mask
omit call=xrc_srq member!=comp_mask|type
omit call=cq member=type|dv_type|reserved
needs $need
when member=reserved|tail: needs efa
when call=cq member=dv_ops: needs efa
when call=cq member=dv_flags: needs mlx5

a = create_qp
when call=xrc_srq: domain = open_xrcd
when call=open_qp: target = create_qp type=xrc_recv
odd = $line unknown=$member
expect odd result=refused
when call=qp|cq|xrc_srq|xrcd: plain = $line
when call=qp|cq|xrc_srq|xrcd: expect plain result=ok
