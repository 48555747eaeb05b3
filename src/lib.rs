#![allow(dead_code)]
mod collide;
mod math;
mod raster;
mod suggest;
