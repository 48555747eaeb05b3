/* Sends a VM's mathematics to `src/script/vm/libm.rs`, since systems differ in the last bit. The functions that are left out,
   such as `sqrt` and `fmod`, are exact everywhere. */

#ifndef CAROM_MATH_H
#define CAROM_MATH_H

#include <math.h>

double carom_sin(double);
double carom_cos(double);
double carom_tan(double);
double carom_asin(double);
double carom_acos(double);
double carom_atan(double);
double carom_sinh(double);
double carom_cosh(double);
double carom_tanh(double);
double carom_exp(double);
double carom_log(double);
double carom_log2(double);
double carom_log10(double);
double carom_atan2(double, double);
double carom_pow(double, double);
double carom_modf(double, double *);

#define sin carom_sin
#define cos carom_cos
#define tan carom_tan
#define asin carom_asin
#define acos carom_acos
#define atan carom_atan
#define sinh carom_sinh
#define cosh carom_cosh
#define tanh carom_tanh
#define exp carom_exp
#define log carom_log
#define log2 carom_log2
#define log10 carom_log10
#define atan2 carom_atan2
#define pow carom_pow
#define modf carom_modf

#endif
