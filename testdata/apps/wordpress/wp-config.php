<?php
define('DB_NAME', 'wordpress');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:' . getenv('APP_DIR') . '/socket/db');
define('DB_CHARSET', 'utf8mb4');
$table_prefix = 'wp_';

define('WP_HOME', 'http://127.0.0.1:' . getenv('APP_PORT'));
define('WP_SITEURL', WP_HOME);
define('WP_DEFAULT_THEME', 'twentytwentyone');
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
define('DISALLOW_FILE_MODS', true);

require_once ABSPATH . 'wp-includes/plugin.php';

// No request and no mail leaves the server, and pages load nothing from other hosts.
add_filter('pre_http_request', fn() => new WP_Error('http_request_not_executed', 'This site is offline.'));
add_filter('translations_api', fn() => ['translations' => []]);
add_filter('pre_wp_mail', '__return_true');
add_filter('should_load_remote_block_patterns', '__return_false');
add_filter('pre_get_avatar_data', fn($args) => ['url' => includes_url('images/blank.gif')] + $args);
add_filter('admin_email_check_interval', '__return_zero');
add_action('init', fn() => remove_action('wp_head', 'print_emoji_detection_script', 7));
add_action('wp_dashboard_setup', fn() => remove_meta_box('dashboard_primary', 'dashboard', 'side'));
add_action('admin_init', function () {
    remove_action('admin_print_scripts', 'print_emoji_detection_script');
    foreach (['core', 'plugins', 'themes'] as $kind) {
        remove_action('admin_init', "_maybe_update_$kind");
        remove_action('load-plugins.php', "wp_update_$kind");
        remove_action('load-themes.php', "wp_update_$kind");
    }
}, 0);

require_once ABSPATH . 'wp-settings.php';
