//! Pixel shaders in GLSL, run on the processor so that they give the same pixels everywhere.
//!
//! 1. `syntax` parses the text.
//! 2. `compiler` checks its types, inlines its calls, and gives `builder` an operation for each scalar.
//! 3. `stages` finds what has to be computed only once for each column or row.
//! 4. `program` drops what is not needed, and allocates registers.
//! 5. `interpreter` runs each operation over a batch of pixels at a time, for `painting`.

mod builder;
mod compiler;
mod error;
mod interpreter;
mod math;
mod operations;
mod painting;
mod program;
mod sampling;
mod stages;
mod syntax;
mod types;
mod uniforms;

use error::ShaderError;
pub use interpreter::Stopped;
pub use painting::Shading;
use program::Program;
use uniforms::Uniforms;

pub struct Shader {
    program: Program,
    /// The same program, made faster for a rectangle that is not turned.
    upright_program: Program,
    pub uniforms: Uniforms,
}

impl Shader {
    pub fn compile(text: &str) -> Result<Shader, ShaderError> {
        let (builder, interface, uniforms) = compiler::compile(text)?;
        let program = Program::new(&builder, &interface, &stages::for_any_draw(&builder));
        let upright_program =
            Program::new(&builder, &interface, &stages::for_upright_draw(&builder, interface.coordinates));
        Ok(Shader { program, upright_program, uniforms })
    }

    pub fn bytes(&self) -> usize {
        self.program.bytes() + self.upright_program.bytes()
    }
}
