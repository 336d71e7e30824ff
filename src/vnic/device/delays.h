/* How long the device puts work off when it is like hardware. Otherwise every delay is 0. */
#ifndef BF_VNIC_DEVICE_DELAYS_H
#define BF_VNIC_DEVICE_DELAYS_H

#include "src/vnic/device/objects.h"

/* The next of the device's random numbers. */
uint32_t bf_nic_random(void);

/* In nanoseconds. */
uint64_t bf_nic_delay(void);

/*
 * The delay before a QP's next request or packet. Few have one, and the longer that the QP has been
 * busy the fewer, so that a full queue or a long message is still done in good time.
 */
uint64_t bf_nic_qp_delay(struct nic_qp *qp);

#endif
