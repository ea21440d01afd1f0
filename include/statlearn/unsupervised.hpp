#pragma once

#include <statlearn/compose/self_training.hpp>
#include <statlearn/unsupervised/cluster_scores.hpp>
#include <statlearn/unsupervised/gaussian_mixture.hpp>
#include <statlearn/unsupervised/hierarchical.hpp>
#include <statlearn/unsupervised/isomap.hpp>
#include <statlearn/unsupervised/kmeans.hpp>
#include <statlearn/unsupervised/label_spreading.hpp>
#include <statlearn/unsupervised/pca.hpp>
