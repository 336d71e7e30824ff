badflow 1
# An XRC target refuses a send.
needs xrc

b = create_qp type=xrc_recv
post b
