// Activation functions that other families apply.
#pragma once

double cpu_sigmoid(double x);
double cpu_softplus(double x);
