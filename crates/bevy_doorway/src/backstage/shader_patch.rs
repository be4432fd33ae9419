//! Small changes to Bevy's own shaders, made as they load.

use bevy::prelude::*;

/// Replaces one piece of text in one of Bevy's shaders. Each patch has a picture test that fails
/// if a new Bevy no longer has that text.
pub(crate) struct ShaderPatch {
    /// The end of the shader's path.
    pub file: &'static str,
    pub find: &'static str,
    pub replace: &'static str,
}

/// It sees each shader in [`Last`], before the render world does.
pub(crate) fn patch_shaders(
    patches: &'static [ShaderPatch],
) -> impl IntoScheduleConfigs<bevy::ecs::system::ScheduleSystem, ()> {
    patcher(patches).run_if(on_message::<AssetEvent<Shader>>)
}

fn patcher(
    patches: &'static [ShaderPatch],
) -> impl FnMut(MessageReader<AssetEvent<Shader>>, ResMut<Assets<Shader>>) {
    move |mut events, mut shaders| {
        for event in events.read() {
            let AssetEvent::Added { id } = *event else { continue };
            let Some(shader) = shaders.get_mut_untracked(id) else { continue };
            let path = shader.path.replace('\\', "/");
            for patch in patches.iter().filter(|patch| path.ends_with(patch.file)) {
                let source = shader.source.as_str();
                if !source.contains(patch.find) {
                    error!("{path} is not as Doorway expects, so portals may look wrong");
                }
                let patched =
                    Shader::from_wgsl(source.replacen(patch.find, patch.replace, 1), &shader.path);
                (shader.source, shader.imports) = (patched.source, patched.imports);
            }
        }
    }
}
