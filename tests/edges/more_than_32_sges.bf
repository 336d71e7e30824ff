badflow 1
# A WQE may have more SGEs than the device says.
a, b = pair max_send_sge=33
post a sges=a.max_send_sge
