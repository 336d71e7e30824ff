badflow 1
# An XRC initiator refuses a receive.
needs xrc

a = create_qp type=xrc
post_recv a
