badflow 1
# A RoCE address needs a GRH, and a source GID that its port has.
needs roce
vary call = ah, path
vary fault args = none grh=yes, no_grh grh=no, empty_gid sgid_index=200

a, b = pair state=init
when call=ah: made = create_ah $args
when call=path: made = modify_qp a state=rtr $args
when fault=none: expect made result=ok
when fault!=none: expect made result=refused
