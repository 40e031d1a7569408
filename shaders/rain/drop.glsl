// A drop's pull at d radii from its centre is exp(JOIN * (1 - d * d)). Water lies where the pulls sum
// to over 1. That is a soft minimum of d, so drops that meet grow a neck. Lower values join sooner.
#define JOIN 3.2
